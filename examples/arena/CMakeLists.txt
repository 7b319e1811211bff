tickwire_game(arena SOURCES arena.c beam.c combat.c components.c movement.c pickups.c walk.c)
