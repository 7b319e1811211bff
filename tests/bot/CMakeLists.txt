tickwire_test(bot SOURCES pilot_test.c report_test.c USES tickwire_swarm)
