tickwire_game(faulty SOURCES faulty_game.c)

tickwire_test(isolation JOBS 4
    SOURCES fixture.c dry_run_test.c quarantine_test.c saves_test.c startup_test.c
    USES tickwire_client tickwire_test_api tickwire_test_ledger)
add_dependencies(test_isolation game_faulty game_ledger_3 tickwire-ctl)
