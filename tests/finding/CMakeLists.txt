tickwire_test(finding SOURCES matcher_test.c request_test.c USES tickwire_directory)

if(TARGET PkgConfig::luajit)
    add_test(NAME finding_play COMMAND tickwire-test ${CMAKE_CURRENT_SOURCE_DIR}/test.lua)
    target_sources(test_finding PRIVATE addresses_test.c hang_up_test.c)
    target_link_libraries(test_finding PRIVATE tickwire_test_support tickwire_tickets)
    add_dependencies(test_finding tickwired)

    # The C of docs/directory.md, which tests/docs has extracted: a client, and a game.
    get_directory_property(manual_units DIRECTORY ../docs BUILDSYSTEM_TARGETS)
    list(FILTER manual_units INCLUDE REGEX ^doc_directory_)
    list(POP_FRONT manual_units manual_client manual_game)
    get_target_property(manual_source ${manual_game} SOURCES)
    tickwire_game(manual_directory SOURCES ${manual_source})
    tickwire_python_test(finding_manual manual_test.py ${PROJECT_BINARY_DIR}
        $<TARGET_FILE:${manual_client}> $<TARGET_FILE:game_manual_directory>)
endif()
