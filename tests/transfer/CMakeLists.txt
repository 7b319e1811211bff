# On the virtual clock.
tickwire_test(following SOURCES following_test.c USES tickwire_rig)

if(TARGET PkgConfig::luajit)
    # The second C of docs/sessions.md, which tests/docs has extracted.
    get_directory_property(manual_units DIRECTORY ../docs BUILDSYSTEM_TARGETS)
    list(FILTER manual_units INCLUDE REGEX ^doc_sessions_)
    list(GET manual_units 1 manual_unit)
    get_target_property(manual_source ${manual_unit} SOURCES)
    tickwire_game(ferry SOURCES ${manual_source})

    tickwire_test(transfer
        SOURCES fixture.c moving_test.c characters_test.c stages_test.c
        USES tickwire_client tickwire_test_api tickwire_test_interpreter PkgConfig::sqlite)
    add_dependencies(test_transfer game_ferry tickwire-bot tickwire-ctl tickwire_client_shared)
    # They spend their time waiting.
    set_property(TEST transfer APPEND PROPERTY ENVIRONMENT CRITERION_JOBS=4)
endif()
