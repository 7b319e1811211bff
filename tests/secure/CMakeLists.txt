tickwire_test(secure SOURCES exchange_test.c seal_test.c USES tickwire_secure)
