get_target_property(arena_sources game_arena SOURCES)
list(TRANSFORM arena_sources PREPEND ${PROJECT_SOURCE_DIR}/examples/arena/)
tickwire_test(arena SOURCES arena_test.c ${arena_sources} USES tickwire_trial)

tickwire_test(arena_edits SOURCES edits_test.c example_in_c.c ${arena_sources} USES tickwire_rig)
tickwire_test(minimal_edits SOURCES edits_test.c example_in_c.c
    ${PROJECT_SOURCE_DIR}/examples/minimal/game.c USES tickwire_rig)
