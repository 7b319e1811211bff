tickwire_test(bench
    SOURCES hand_packed_test.c histogram_test.c measuring_test.c scenes_test.c trial_test.c
    USES tickwire_trial)

add_test(NAME bench_floor COMMAND tickwire-bench floor --clients 20 --down-packets 1.5 --duration 0.3)
set_tests_properties(bench_floor PROPERTIES PASS_REGULAR_EXPRESSION "sent_per_client_per_tick +1.5\n")

# It fails unless every child arrives, and rewound searches agree with the spatial index.
add_test(NAME bench_scaling COMMAND tickwire-bench scaling --children 50 --small-view 100
    --large-view 6000 --targets 300 --ticks 3)

# It fails unless every write succeeds, and each rank agrees with a plain count.
add_test(NAME bench_store COMMAND ${PROJECT_SOURCE_DIR}/tools/bench/store/run.py
    --build ${PROJECT_BINARY_DIR} --seconds 2 --writes 100 --scores 5000)

add_test(NAME bench_table COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/table.sh)
