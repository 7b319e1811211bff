# From the bottom up: a file calls only those before it.
tickwire_layer(hosting
    SOURCES runner/request.c runner/dry_run_channel.c runner/dry_run.c runner/stored_saves.c
        runner/quarantine.c runner/crash.c runner/runner.c runner/runner_journal.c
        runner/dry_run_child.c

        replay/recovery_replay.c replay/recovery.c replay/recorder.c replay/playback.c
        replay/replay_session.c

        host/job.c host/pacer.c host/dispatcher.c host/host_journal.c host/host.c
        host/character_queue.c host/host_table.c host/saving.c host/waiting.c

        fleet/fleet.c fleet/ownership.c fleet/remote_calls.c fleet/placement.c fleet/redirects.c
        fleet/router_service.c

        finding/directory.c finding/listing_queue.c finding/match_list.c
        finding/directory_service.c finding/client_lookup.c

        scheduling/reports.c scheduling/shutdown.c scheduling/redelivery.c scheduling/relocation.c
        scheduling/scheduler.c scheduling/watchdog.c

        transfers/claim_list.c transfers/transfer.c transfers/arrival_list.c
        transfers/remote_transfer.c transfers/transfer_list.c transfers/handoff_service.c

        reload.c session_service.c adoption.c heartbeat.c manager.c
    USES tickwire_journal tickwire_loader tickwire_net tickwire_saves tickwire_services
        tickwire_session tickwire_store tickwire_workers)
