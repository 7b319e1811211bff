tickwire_test(base SOURCES text_test.c USES tickwire_base)
tickwire_test(link SOURCES link_test.c USES tickwire_wire)
