if(TARGET tickwire-view)
    tickwire_test(view SOURCES program_test.c viewer_test.c
        USES tickwire_viewer tickwire_test_support)
    add_dependencies(test_view tickwire-view tickwired game_arena game_scenes)
endif()
