target_sources(tickwire_loader PRIVATE absent.c)
