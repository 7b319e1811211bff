/* What scripts and machines are made of, for the files of this folder. */
#ifndef SERVER_LOADER_LUA_STATE_H
#define SERVER_LOADER_LUA_STATE_H

#include "server/loader/loader.h"
#include "server/loader/lua/bridge.h"
#include "server/loader/lua/script.h"

#include <lua.h>

typedef struct script_file {
    char *path;
    char *text;
    size_t size;
} script_file;

/* The first machine to run reads the files and loads the library. Later ones take them from here,
 * so they run the same code whatever has happened on the disk. */
struct script {
    char path[PATH_MAX];
    ARRAY(script_file) files;
    loaded_game loaded_library;
    tw_game library; /* in today's layout */
    machine *first;  /* it has no session, and holds the script's description */
};

struct machine {
    tw_bridge bridge;
    script *source;
    lua_State *main;
    lua_State *running;     /* the coroutine that is making a change, or else `main` */
    int handlers, describe; /* in the registry: the table, and the message handler */
    uint32_t depth;         /* of calls into Lua */
    bool broken;
    void (*log)(void *context, session_log_level level, const char *line);
    void *log_context;
};

/* NULL, with `problem` empty, if there is no such file or the top level never asked for it. */
const script_file *script_read(script *self, const char *path, error *problem);

bool script_load_library(script *self, const char *name, error *problem);

/* Pops a function from `running` and calls it. An error is logged with its traceback. */
bool machine_call(machine *self, error *problem);

/* Fills in the bridge's callbacks and functions. */
void calls_connect(tw_bridge *bridge);

/* Carries out the bridge's change, and leaves a spawned entity there. */
bool calls_change(tw_bridge *bridge);

#endif
