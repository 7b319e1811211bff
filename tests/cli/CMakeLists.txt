tickwire_game(noisy SOURCES noisy_game.c)

tickwire_test(cli JOBS 4
    SOURCES log_test.c options_test.c sources_test.c stalled_daemon_test.c stalled_log_test.c
    USES tickwire_client tickwire_test_api)
add_dependencies(test_cli game_noisy)
