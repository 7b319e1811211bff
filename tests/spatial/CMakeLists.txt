tickwire_test(spatial SOURCES brute_force_test.c index_test.c USES ecs_suite)
