# From the bottom up: a file calls only files that are listed before it.
tickwire_layer(replication
    SOURCES builtins.c schema.c fit.c fit_policy.c capture_plan.c archive.c history.c dirty.c
        entities.c view.c relevancy.c subtrees.c interest.c congestion.c budget.c large_record.c
        sent_window.c backlog.c subscriber.c idle.c encoder.c selection.c large_record_writer.c
        snapshots.c audit.c validate.c working_set.c replication.c
    USES tickwire_codec tickwire_spatial)
