/* Finds a game's shared library and loads it. The program must offer the tw_ functions to it: see
 * tickwire_host_games in tools/cmake/Games.cmake. */
#ifndef SERVER_LOADER_LOADER_H
#define SERVER_LOADER_LOADER_H

#include "protocol/base/error.h"

#include <limits.h>
#include <tickwire/game.h>

typedef struct loaded_game {
    const tw_game *description;
    void *library;
    int copy; /* the descriptor of the file that was loaded */
} loaded_game;

/* `game` is a path if it holds a '/' or ends in ".so". Anything else is the name of a game in
 * lib/tickwire/games, beside the program's own directory. */
bool loader_locate(const char *game, char path[PATH_MAX], error *problem);

/* Loads a private copy, so the file may be overwritten meanwhile and loaded again. Any thread. */
bool loader_open(loaded_game *loaded, const char *game, error *problem);

/* After the last session of the game is destroyed. A game that failed to load is ignored. */
void loader_close(loaded_game *loaded);

#endif
