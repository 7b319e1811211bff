# From the bottom up: a file calls only files that are listed before it.
tickwire_test_program(test_simulation
    SOURCES model_leaf.c schema.c model.c editor.c game.c bad_link.c traffic_log.c changes.c
        mirror.c checker.c run.c parcel.c event_ledger.c payload_ledger.c exchange.c chaos_game.c
        crashes.c main.c
    USES tickwire_rig tickwire_workers tickwire_cli m)

add_test(NAME simulation COMMAND test_simulation --count 300)
set_tests_properties(simulation PROPERTIES ENVIRONMENT ASAN_OPTIONS=abort_on_error=1 TIMEOUT 300)

# A record arrives in fragments after its baseline's grace period.
add_test(NAME simulation_late_fragments COMMAND test_simulation --seed 374)

# A spawn is lost, and the entity's next change is undone while the budget holds it back.
add_test(NAME simulation_undone_change COMMAND test_simulation --seed 44550)

# A component with trajectories is removed after it came to rest. Whether a private write fell in
# between must not show in the entity's later lines (166127) or points (133180).
foreach(seed 133180 166127)
    add_test(NAME simulation_removed_at_rest_${seed} COMMAND test_simulation --seed ${seed})
endforeach()

# One large record overdraws a bucket that congestion has just made smaller.
add_test(NAME simulation_congested_overdraft COMMAND test_simulation --seed 646931)
