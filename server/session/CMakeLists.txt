# From the bottom up: a file calls only those before it.
tickwire_layer(session
    SOURCES settings.c location.c player_slots.c validate.c rewind_buffer.c state.c options.c
        callbacks.c lag_compensation.c events.c inputs.c departures.c players.c admission.c
        client_messages.c eviction.c game.c inspect.c migrate.c session.c
    USES tickwire_replication)
