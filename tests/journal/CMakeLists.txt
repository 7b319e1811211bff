tickwire_game(tally SOURCES tally_game.c)
tickwire_game(tally_2 SOURCES tally_game.c)
target_compile_definitions(game_tally_2 PRIVATE EDITION=2)

tickwire_test(journal JOBS 4
    SOURCES format_test.c disk_test.c fixture.c killing_test.c restart_test.c damage_test.c
    USES tickwire_client tickwire_journal tickwire_test_api tickwire_test_ledger)
target_compile_definitions(test_journal PRIVATE _GNU_SOURCE)
add_dependencies(test_journal game_tally game_tally_2 tickwire-bot)
if(TARGET PkgConfig::luajit)
    target_sources(test_journal PRIVATE transfers_test.c ../transfer/fixture.c)
    target_link_libraries(test_journal PRIVATE tickwire_test_interpreter PkgConfig::sqlite)
endif()
