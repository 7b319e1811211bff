# From the bottom up: a file calls only files that are listed before it.
add_executable(test_simulation model_leaf.c schema.c model.c editor.c game.c bad_link.c
    traffic_log.c changes.c mirror.c checker.c run.c parcel.c event_ledger.c payload_ledger.c
    exchange.c chaos_game.c crashes.c main.c)
target_link_libraries(test_simulation PRIVATE tickwire_rig tickwire_workers
    tickwire_cli m)
set_target_properties(test_simulation PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

add_test(NAME simulation COMMAND test_simulation --count 300)
set_tests_properties(simulation PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1 TIMEOUT 300)

# A record arrives in fragments after its baseline's grace period.
add_test(NAME simulation_late_fragments COMMAND test_simulation --seed 374)
