# ThreadSanitizer excludes the other sanitizers, so this folder compiles its layers again.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
    get_directory_property(options ${property})
    list(FILTER options EXCLUDE REGEX "^-fsanitize=")
    set_directory_properties(PROPERTIES ${property} "${options};-fsanitize=thread")
endforeach()

add_executable(test_ecs_threads main.c ../colony.c ../fixture.c)
foreach(layer base schema ecs spatial workers)
    get_target_property(folder tickwire_${layer} SOURCE_DIR)
    get_target_property(sources tickwire_${layer} SOURCES)
    list(TRANSFORM sources PREPEND ${folder}/)
    target_sources(test_ecs_threads PRIVATE ${sources})
    target_include_directories(test_ecs_threads
        PRIVATE $<TARGET_PROPERTY:tickwire_${layer},INCLUDE_DIRECTORIES>)
endforeach()
target_compile_definitions(test_ecs_threads PRIVATE _POSIX_C_SOURCE=200809L)
target_link_libraries(test_ecs_threads PRIVATE PkgConfig::uv m)
set_target_properties(test_ecs_threads PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
    EXPORT_COMPILE_COMMANDS OFF)

add_test(NAME ecs_threads COMMAND test_ecs_threads)
set_tests_properties(ecs_threads PROPERTIES TIMEOUT 300)
