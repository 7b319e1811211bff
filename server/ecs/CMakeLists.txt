tickwire_layer(ecs
    SOURCES catalog.c commands.c component.c despawn.c hash.c host.c ids.c index_map.c change_log.c
        names.c observer.c pair.c query.c reflect.c registry.c relation.c schedule.c spawn.c step.c
        table.c walk.c watcher.c world.c
    USES tickwire_schema)
