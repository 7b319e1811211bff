/* A game in Lua, as it was when it was loaded: its files, its C library and its description. Once
 * open it never changes, so any number of threads may make machines from it. */
#ifndef SERVER_LOADER_LUA_SCRIPT_H
#define SERVER_LOADER_LUA_SCRIPT_H

#include "server/session/session.h"

typedef struct script script;

/* Reads the file and runs its top level. NULL if that fails, or if this build has no LuaJIT. */
script *script_open(const char *path, error *problem);

/* After its last machine is closed. NULL is ignored. */
void script_close(script *self);

/* For its name and its settings. A session takes its own description from a machine. */
const tw_game *script_game(const script *self);

/* The Lua state of one session. */
typedef struct machine machine;

/* Runs the script's top level, and fills in the config's `game` and `game_context`. Tracebacks go
 * to the config's `log`. */
machine *machine_open(script *source, session_config *config, error *problem);

/* After its session is destroyed. NULL is ignored. */
void machine_close(machine *self);

#endif
