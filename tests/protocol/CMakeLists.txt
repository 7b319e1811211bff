tickwire_test(base SOURCES text_test.c USES tickwire_base)
