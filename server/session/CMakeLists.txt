tickwire_layer(session
    SOURCES controls.c doors.c events.c game.c players.c reel.c report.c rewind.c seats.c session.c
        settings.c
    USES tickwire_replication)
