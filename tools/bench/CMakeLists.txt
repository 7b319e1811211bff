add_executable(tickwire-bench figures.c main.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_cli PkgConfig::jansson)

add_subdirectory(floor)
add_subdirectory(replication)
add_subdirectory(scenes)
