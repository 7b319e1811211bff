tickwire_game(arena SOURCES arena.c beam.c combat.c components.c movement.c pickups.c walk.c)

# Its page, where the daemon looks for that of a bundled game.
tickwire_copy_files(arena_page FROM web GLOB *.html *.css *.js TO share/tickwire/games/arena/web)
