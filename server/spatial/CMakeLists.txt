# From the bottom up: a file calls only those before it.
tickwire_layer(spatial SOURCES grid.c validate.c index.c search.c USES tickwire_ecs)
