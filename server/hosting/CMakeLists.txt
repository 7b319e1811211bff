# From the bottom up: a file calls only those before it.
tickwire_layer(hosting
    SOURCES request.c pacer.c dry_run_channel.c dry_run.c stored_saves.c import.c quarantine.c
        journal_state.c crash.c runner.c journaling.c replaying.c recovery.c recorder.c playback.c replay_host.c
        runner_job.c
        dry_run_child.c check.c dispatcher.c host_journal.c host.c character_queue.c
        table.c fleet.c ownership.c metrics.c saving.c
        mail.c placement.c redirects.c router_service.c
        directory.c listing_queue.c match_list.c directory_service.c lookups.c
        shutdown.c restarting.c handover.c scheduler.c waiting.c watchdog.c
        reload.c session_service.c claim_list.c transfer.c arrival_list.c remote_transfer.c
        transfer_list.c handoff_service.c adoption.c
        heartbeat.c manager.c
    USES tickwire_journal tickwire_loader tickwire_net tickwire_saves tickwire_services
        tickwire_session tickwire_store tickwire_workers)
