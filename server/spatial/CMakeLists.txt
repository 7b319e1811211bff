tickwire_layer(spatial SOURCES grid.c index.c search.c USES tickwire_ecs)
