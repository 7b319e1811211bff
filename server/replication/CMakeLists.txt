# From the bottom up: a file calls only files that are listed before it.
tickwire_layer(replication
    SOURCES
        # What changed in the world, once for all clients.
        builtins.c capture/schema.c capture/fit.c capture/fit_policy.c capture/capture_plan.c
        capture/archive.c capture/history.c capture/dirty.c capture/entities.c

        # What each client sees.
        views/view.c views/relevancy.c views/subtrees.c views/interest.c

        # What each client is sent.
        sending/congestion.c sending/budget.c sending/large_record.c sending/sent_window.c
        sending/backlog.c sending/subscriber.c sending/idle.c sending/encoder.c sending/selection.c
        sending/large_record_writer.c sending/snapshots.c sending/audit.c

        validate.c working_set.c tick.c replication.c
    USES tickwire_codec tickwire_spatial)
