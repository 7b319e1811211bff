tickwire_test(replication
    SOURCES budget_test.c congestion_test.c damage_test.c encoder_test.c interest_test.c
        lifetime_test.c motion_test.c replication_game.c scale_test.c value_test.c
    USES tickwire_rig tickwire_workers m)
