add_library(ecs_suite STATIC colony.c fixture.c suite.c)
target_link_libraries(ecs_suite PUBLIC tickwire_spatial PkgConfig::criterion)

tickwire_test(ecs
    SOURCES entity_test.c model_test.c observer_test.c pair_test.c reflection_test.c
        system_test.c
    USES ecs_suite)

tickwire_test(ecs_memory SOURCES memory_test.c USES ecs_suite)
target_link_options(test_ecs_memory
    PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc)

add_test(NAME ecs_interface COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/interface.sh ${PROJECT_SOURCE_DIR})

add_subdirectory(threads)
