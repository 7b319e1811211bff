target_sources(tickwire-bench PRIVATE command.c floor.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_socket_address PkgConfig::sodium)
