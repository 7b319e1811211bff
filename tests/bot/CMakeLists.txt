tickwire_test(bot SOURCES input_generator_test.c outcome_test.c report_test.c USES tickwire_load_test)
