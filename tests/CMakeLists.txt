pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)

# tickwire_test(NAME SOURCES ... USES ...): one Criterion program, build-test/tests/test_NAME.
function(tickwire_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES")
    add_executable(test_${name} ${arg_SOURCES})
    target_link_libraries(test_${name} PRIVATE ${arg_USES} PkgConfig::criterion)
    set_target_properties(test_${name} PROPERTIES
        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_test(NAME ${name} COMMAND test_${name})
    # Criterion passes a test that leaks unless ASan aborts.
    set_tests_properties(${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1 TIMEOUT 300)
endfunction()

add_subdirectory(protocol)
add_subdirectory(cli)
add_subdirectory(support)
add_subdirectory(net)
add_subdirectory(tree)
add_subdirectory(transport)
add_subdirectory(daemon)
add_subdirectory(ecs)
add_subdirectory(spatial)
add_subdirectory(workers)
add_subdirectory(bot)
add_subdirectory(bench)
add_subdirectory(examples)
add_subdirectory(e2e)
