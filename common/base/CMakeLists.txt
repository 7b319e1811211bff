tickwire_layer(base SOURCES address.c array.c bytes.c error.c map.c pool.c text.c working_set.c
    USES ${TICKWIRE_SYSTEM_LIBRARIES})
