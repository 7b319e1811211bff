# From the bottom up: a file calls only those before it.
tickwire_layer(session
    SOURCES settings.c location.c payload_queue.c open_requests.c player_slots.c validate.c
        rewind_buffer.c bvh.c rewind_search.c timer_queue.c steps.c serializer.c state.c options.c
        callbacks.c pointers.c hashes.c observations.c input_steps.c recording.c spectators.c
        lag_compensation.c events.c requests.c payloads.c inputs.c timers.c calls.c
        character_json.c characters.c departures.c players.c json.c posts.c http_calls.c
        store_calls.c session_calls.c waiting_logins.c admission.c transfers.c handoffs.c replies.c
        directory_calls.c client_messages.c eviction.c game.c edits.c
        checkpoint_world.c checkpoint_players.c checkpoint.c
        inspect.c restart.c migrate.c session.c replay.c
    USES tickwire_calls tickwire_json tickwire_replication)
