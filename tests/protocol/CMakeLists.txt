tickwire_test(base SOURCES text_test.c USES tickwire_base)
tickwire_test(link SOURCES link_test.c message_test.c USES tickwire_wire)
tickwire_test(field SOURCES field_test.c USES tickwire_schema)
tickwire_test(codec SOURCES codec_test.c USES tickwire_codec m)
