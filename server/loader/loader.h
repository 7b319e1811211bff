/* Finds a game's shared library or script and loads it. The program must export the tw_ functions
 * to the game: see tickwire_host_games in tools/cmake/Games.cmake. */
#ifndef SERVER_LOADER_LOADER_H
#define SERVER_LOADER_LOADER_H

#include "common/base/error.h"
#include "server/loader/game_files.h"

#include <limits.h>
#include <tickwire/game.h>

struct session;
struct session_config;

typedef struct loaded_game {
    const tw_game *description; /* for the name and settings; each Lua session has its own */
    struct script *script;
    void *library;
    int copy;         /* the file descriptor of the library's private copy */
    game_files files; /* unless they are borrowed */

    /* If it is shared. */
    uint32_t references;
    uint64_t hash; /* of the files */
} loaded_game;

/* `game` is a path if it holds a '/' or ends in ".so", ".lua" or ".json". Anything else is the
 * name of a game in lib/tickwire/games, beside the program's own directory. */
bool loader_locate(const char *game, char path[PATH_MAX], error *problem);
bool loader_is_bundled(const char *game);

/* In Lua, or a rules file. */
bool loader_is_script(const char *path);

/* Loads a private copy, so the file may be overwritten and loaded again. Safe on any thread. The
 * game must not move afterwards. */
bool loader_open(loaded_game *loaded, const char *game, error *problem);

/* The same for a game that is zero, but reads through `files`, which must outlive the game. */
bool loader_open_from(loaded_game *loaded, const char *game, game_files *files, error *problem);

/* Call this after the game's last session is destroyed. A game that failed to load is ignored. */
void loader_close(loaded_game *loaded);

/* A game that sessions share, which is closed with its last reference. It starts with one. Any
 * thread may open it; after that only one may use the count. It takes over the `files`, and leaves
 * them empty. */
loaded_game *loader_open_shared(const char *game, game_files *files, error *problem);
loaded_game *loader_retain(loaded_game *loaded);
void loader_release(loaded_game *loaded); /* NULL is allowed */

/* Like session_create and session_destroy, but they fill in the config's `game`, and give each
 * session of a script its own Lua state. */
struct session *loader_create_session(const loaded_game *loaded,
                                      const struct session_config *config, error *problem);
void loader_destroy_session(struct session *game_session);

#endif
