tickwire_test(lists
    SOURCES bag.c description_test.c late_client_test.c play_test.c saves_test.c
    USES tickwire_rig tickwire_saves tickwire_json tickwire_test_support m)
