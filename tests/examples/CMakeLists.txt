get_target_property(arena_sources game_arena SOURCES)
list(TRANSFORM arena_sources PREPEND ${PROJECT_SOURCE_DIR}/examples/arena/)
tickwire_test(arena SOURCES arena_test.c ${arena_sources} USES tickwire_trial)
