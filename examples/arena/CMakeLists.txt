tickwire_game(arena SOURCES arena.c combat.c components.c movement.c pickups.c)
