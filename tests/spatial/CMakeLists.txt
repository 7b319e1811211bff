tickwire_test(spatial SOURCES brute_force_test.c index_test.c USES ecs_suite)

# It fails unless every kind of pair finds what the grid finds.
add_test(NAME spatial_bench COMMAND tickwire-bench spatial --frames 2 --json)
