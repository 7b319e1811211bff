tickwire_test(journal SOURCES format_test.c USES tickwire_journal)
