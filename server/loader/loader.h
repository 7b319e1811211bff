/* Finds a game's shared library or script and loads it. The program must export the tw_ functions
 * to the game: see tickwire_host_games in tools/cmake/Games.cmake. */
#ifndef SERVER_LOADER_LOADER_H
#define SERVER_LOADER_LOADER_H

#include "common/base/error.h"

#include <limits.h>
#include <tickwire/game.h>

struct session;
struct session_config;

typedef struct loaded_game {
    const tw_game *description; /* for the name and settings; each Lua session has its own */
    struct script *script;
    void *library;
    int copy;            /* the file descriptor of the library's private copy */
    uint32_t references; /* if it is shared */
} loaded_game;

/* `game` is a path if it holds a '/' or ends in ".so" or ".lua". Anything else is the name of a
 * game in lib/tickwire/games, beside the program's own directory. */
bool loader_locate(const char *game, char path[PATH_MAX], error *problem);

bool loader_is_script(const char *path);

/* Loads a private copy, so the file may be overwritten and loaded again. Safe on any thread. */
bool loader_open(loaded_game *loaded, const char *game, error *problem);

/* Call this after the game's last session is destroyed. A game that failed to load is ignored. */
void loader_close(loaded_game *loaded);

/* A game that sessions share, which is closed with its last reference. It starts with one. Any
 * thread may open it; after that only one may use the count. */
loaded_game *loader_open_shared(const char *game, error *problem);
loaded_game *loader_retain(loaded_game *loaded);
void loader_release(loaded_game *loaded); /* NULL is allowed */

/* Like session_create and session_destroy, but they fill in the config's `game`, and give each
 * session of a script its own Lua state. */
struct session *loader_create_session(const loaded_game *loaded,
                                      const struct session_config *config, error *problem);
void loader_destroy_session(struct session *game_session);

#endif
