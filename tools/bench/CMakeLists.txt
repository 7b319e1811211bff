# The ECS benchmark compares against EnTT if it is installed.
find_package(EnTT 3.16 CONFIG QUIET)
if(EnTT_FOUND)
    enable_language(CXX)
endif()

tickwire_layer(heap SOURCES heap.c)
# So that heap.c can count allocations.
target_link_options(tickwire_heap
    INTERFACE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)

add_executable(tickwire-bench figures.c main.c)
target_link_libraries(tickwire-bench PRIVATE tickwire_cli tickwire_heap PkgConfig::jansson)

add_subdirectory(ecs)
add_subdirectory(floor)
add_subdirectory(scenes)
add_subdirectory(replication)
add_subdirectory(saves)
add_subdirectory(scaling)
add_subdirectory(spatial)
add_subdirectory(store)
