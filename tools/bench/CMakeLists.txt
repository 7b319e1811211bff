# The ECS benchmark compares against EnTT if it is installed.
find_package(EnTT 3.16 CONFIG QUIET)
if(EnTT_FOUND)
    enable_language(CXX)
endif()

add_executable(tickwire-bench figures.c main.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_cli PkgConfig::jansson)

add_subdirectory(ecs)
add_subdirectory(floor)
add_subdirectory(scenes)
add_subdirectory(replication)
add_subdirectory(saves)
add_subdirectory(scaling)
add_subdirectory(spatial)
add_subdirectory(store)
