tickwire_test(cli SOURCES log_test.c options_test.c sources_test.c USES tickwire_test_support)
