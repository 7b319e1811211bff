target_sources(tickwire-bench PRIVATE command.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_saves)
