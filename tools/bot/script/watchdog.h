/* Ends the process, with a message, if a script runs for too long without waiting. Nothing less
 * would do: a loop that LuaJIT has compiled calls no hook, and it holds its thread's other clients
 * and the lock that a report needs. */
#ifndef TOOLS_BOT_SCRIPT_WATCHDOG_H
#define TOOLS_BOT_SCRIPT_WATCHDOG_H

#include "tools/bot/script/script.h"

typedef struct script_watchdog script_watchdog;

script_watchdog *script_watchdog_start(const script_config *config, error *problem);
void script_watchdog_stop(script_watchdog *self); /* NULL is allowed */

/* Around each call into a thread's Lua state. `player` is NULL for the file's top level, and must
 * not change in between. */
void script_watchdog_enter(script_watchdog *self, uint32_t thread, const script_player *player);
void script_watchdog_leave(script_watchdog *self, uint32_t thread);

#endif
