# The programs with their man pages, arena, the manual, and what systemd needs.

find_program(TICKWIRE_HELP2MAN help2man)
if(NOT TICKWIRE_HELP2MAN)
    message(STATUS "Leaving out the man pages: they need help2man")
endif()

# The daemon finds its games at ../lib/tickwire/games, so bin and lib are not configurable.
function(tickwire_install_program program component summary)
    install(TARGETS ${program} DESTINATION bin COMPONENT ${component})
    if(NOT TICKWIRE_HELP2MAN OR CMAKE_CROSSCOMPILING)
        return()
    endif()
    add_custom_command(OUTPUT ${program}.1.gz
        COMMAND ${TICKWIRE_HELP2MAN} --no-info --source "Tickwire ${PROJECT_VERSION}"
            --name ${summary} --include ${CMAKE_CURRENT_SOURCE_DIR}/see-also.h2m
            --output ${program}.1 $<TARGET_FILE:${program}>
        COMMAND gzip --best --no-name --force ${program}.1
        DEPENDS ${program} see-also.h2m
        VERBATIM)
    add_custom_target(man_${program} ALL DEPENDS ${program}.1.gz)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz
        DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT ${component})
endfunction()

tickwire_install_program(tickwired main "host a multiplayer game")
tickwire_install_program(tickwire-bot main "test a game server under load")
tickwire_install_program(tickwire-ctl main "look into a running tickwired and steer it")
tickwire_install_program(tickwire-test main "run the tests of a game")
if(TARGET tickwire-view)
    tickwire_install_program(tickwire-view view "play arena, or spectate any game")
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE
        DESTINATION ${documents}/tickwire-view RENAME copyright COMPONENT view)
endif()
install(TARGETS game_arena DESTINATION lib/tickwire/games)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CONTRIBUTING.md
    DESTINATION ${documents}/tickwire)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${documents}/tickwire)
install(FILES tickwired.conf DESTINATION ${documents}/tickwire/examples)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/minimal ${PROJECT_SOURCE_DIR}/examples/blocks
    ${PROJECT_SOURCE_DIR}/examples/cards ${PROJECT_SOURCE_DIR}/examples/dungeon
    DESTINATION ${documents}/tickwire/examples PATTERN build EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples/arena
    DESTINATION ${documents}/tickwire/examples PATTERN CMakeLists.txt EXCLUDE)

install(FILES tickwired.service DESTINATION lib/systemd/system)
# Installed only on request, because it is outside the prefix and would overwrite a local config.
install(FILES tickwired.conf DESTINATION /etc/tickwire COMPONENT config EXCLUDE_FROM_ALL)
