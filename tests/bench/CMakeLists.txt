tickwire_test(bench
    SOURCES hand_packed_test.c histogram_test.c measuring_test.c scenes_test.c trial_test.c
    USES tickwire_trial)

add_test(NAME bench_floor COMMAND tickwire-bench floor --clients 20 --down-packets 1.5 --duration 0.3)
set_tests_properties(bench_floor PROPERTIES PASS_REGULAR_EXPRESSION "sent_per_client_per_tick +1.5\n")
