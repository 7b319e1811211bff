add_executable(test_simulation atom.c changes.c game.c ledger.c main.c mirror.c model.c run.c
    schema.c stage.c weather.c witness.c)
target_link_libraries(test_simulation PRIVATE tickwire_rig tickwire_cli m)
set_target_properties(test_simulation PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME simulation COMMAND test_simulation --count 300)
set_tests_properties(simulation PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1 TIMEOUT 300)
