tickwire_test(bot SOURCES outcome_test.c pilot_test.c report_test.c USES tickwire_swarm)
