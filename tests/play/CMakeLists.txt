find_package(Threads REQUIRED)
tickwire_test(play
    SOURCES latency_game.c departure_test.c event_test.c game_test.c glide_test.c idle_test.c
        input_test.c interpolation_test.c json_test.c location_test.c migrate_test.c
        misuse_test.c player_slot_test.c prediction_test.c reload_test.c rewind_test.c
        snapshot_rate_test.c timer_test.c
        message_game.c after_state_test.c payload_test.c profile_test.c request_test.c spawn_test.c
    USES tickwire_rig tickwire_saves Threads::Threads)
