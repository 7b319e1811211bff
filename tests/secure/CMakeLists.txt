tickwire_test(secure SOURCES cipher_test.c key_exchange_test.c USES tickwire_secure)
