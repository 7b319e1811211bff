tickwire_layer(session SOURCES game.c seats.c session.c settings.c USES tickwire_replication)
