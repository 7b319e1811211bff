target_sources(tickwire-bench PRIVATE command.c load.c server.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_descriptors PkgConfig::enet)
