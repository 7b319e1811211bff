/* A Lua file that plays each client in a coroutine. Each of the bot's threads has a Lua state of
 * its own, and client i runs in state i modulo their count. */
#ifndef TOOLS_BOT_SCRIPT_SCRIPT_H
#define TOOLS_BOT_SCRIPT_SCRIPT_H

#include "tools/bot/script/results.h"

#include <tickwire/client.h>

typedef struct script script;

typedef struct script_config {
    const char *path;
    uint32_t threads;
    uint64_t seed;
    uint32_t timeout_ms;     /* if the script runs this long without waiting, the process ends */
    script_results *results; /* read them only while no client's script runs */
} script_config;

typedef enum script_state { SCRIPT_WAITING, SCRIPT_RETURNED, SCRIPT_QUIT } script_state;

/* One login's coroutine. */
typedef struct script_player {
    uint32_t index;
    script_state state;
    double wake_seconds; /* when to resume it at the latest; may be INFINITY */
    char waits_at[128];  /* a file and a line; empty before its first wait */
} script_player;

/* Runs the file's top level in each state. */
script *script_open(const script_config *config, error *problem);
void script_close(script *self); /* NULL is allowed */

/* Call it after each poll of the client. The first call starts the coroutine. False if the script
 * raised an error. */
bool script_resume(script *self, script_player *player, tw_client *client, error *problem);

/* Drops the coroutine. Call it before the client is destroyed. */
void script_end(script *self, const script_player *player);

#endif
