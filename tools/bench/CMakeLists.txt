add_executable(tickwire-bench main.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_cli)
