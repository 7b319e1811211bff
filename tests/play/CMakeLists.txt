tickwire_test(play
    SOURCES yard.c event_test.c game_test.c input_test.c interpolation_test.c prediction_test.c reload_test.c
        rewind_test.c seat_test.c
    USES tickwire_rig tickwire_saves)
