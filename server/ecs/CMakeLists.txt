# From the bottom up: a file calls only those before it. Each line is a level: storage, lookup,
# immediate changes, deferred changes, the host's interface, the public API, and the world itself.
tickwire_layer(ecs
    SOURCES error.c index_map.c table.c dirty_set.c change_log.c
        component_registry.c relation.c ids.c names.c query.c table_index.c iterator.c
        observer.c pair.c entity.c
        commands.c sync.c
        host.c validate.c working_set.c
        api_components.c api_entities.c api_pairs.c api_queries.c api_reflection.c hash.c
        digest.c order_write.c order_read.c schedule.c step.c world.c
    USES tickwire_schema)
