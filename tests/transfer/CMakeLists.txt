# On the virtual clock.
tickwire_test(following SOURCES following_test.c USES tickwire_rig)

if(TARGET PkgConfig::luajit)
    tickwire_doc_source(manual_source transfers 0)
    tickwire_game(manual_transfers SOURCES ${manual_source})

    tickwire_test(transfer JOBS 4
        SOURCES fixture.c moving_test.c characters_test.c stages_test.c
        USES tickwire_client tickwire_test_api tickwire_test_interpreter PkgConfig::sqlite)
    add_dependencies(test_transfer game_manual_transfers tickwire-bot tickwire-ctl tickwire_client_shared)

    add_test(NAME transfer_timing COMMAND tickwire-test ${CMAKE_CURRENT_SOURCE_DIR}/timing.lua
        --game ${PROJECT_SOURCE_DIR}/tools/bench/transfer/game.lua)
endif()
