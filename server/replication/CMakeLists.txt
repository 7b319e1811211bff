tickwire_layer(replication
    SOURCES archive.c audit.c budget.c builtins.c encoder.c fit.c flight.c history.c interest.c
        news.c placement.c plan.c replication.c roster.c schema.c selection.c sight.c snapshots.c
        subscriber.c view.c
    USES tickwire_codec tickwire_spatial)
