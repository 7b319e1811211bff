target_sources(tickwire-bench PRIVATE command.c test_bed.c)
