tickwire_test(cli SOURCES log_test.c options_test.c USES tickwire_cli)
