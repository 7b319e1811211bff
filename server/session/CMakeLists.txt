# From the bottom up: a file calls only those before it. The folders are subjects, not layers.
tickwire_layer(session
    SOURCES
        # Structures that need no session.
        settings.c location.c timer_queue.c
        clients/payload_queue.c clients/open_requests.c
        players/slots.c players/validate.c
        rewind/rewind_buffer.c rewind/bvh.c rewind/rewind_search.c
        replay/steps.c replay/serializer.c

        # What the parts of a tick share.
        state.c options.c callbacks.c
        replay/pointers.c replay/hashes.c replay/observations.c replay/input_steps.c
        replay/recording.c replay/spectators.c

        # The parts of a tick, and the game's API.
        rewind/lag_compensation.c timers.c
        clients/events.c clients/requests.c clients/payloads.c clients/inputs.c
        calls/calls.c calls/json.c calls/game_messages.c calls/http_calls.c calls/store_calls.c
        calls/session_calls.c calls/directory_calls.c
        transfers/character_json.c transfers/characters.c
        players/departures.c players/players.c players/restored.c players/waiting_logins.c
        players/entry.c players/admission.c players/eviction.c
        transfers/transfers.c transfers/handoffs.c calls/replies.c
        inbox.c working_sets.c game.c scripts.c

        # The session as a whole.
        replay/edits.c replay/checkpoint_world.c replay/checkpoint_players.c replay/checkpoint.c
        replay/restart.c inspect.c migrate.c session.c tick.c replay/replay.c
    USES tickwire_calls tickwire_json tickwire_replication)
