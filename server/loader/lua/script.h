/* A script is a loaded Lua game: its source files, its C library and its description. It does not
 * change after script_open, so any number of threads may create VMs from it. */
#ifndef SERVER_LOADER_LUA_SCRIPT_H
#define SERVER_LOADER_LUA_SCRIPT_H

#include "server/loader/game_files.h"
#include "server/session/session.h"

typedef struct script script;

/* Reads the file and runs its top level. NULL if that fails, or if this build has no LuaJIT.
 * Use the description only for the name and the settings: a session gets its own from its VM. */
script *script_open(const char *path, game_files *files, const tw_game **description,
                    error *problem);

/* Call this after the script's last VM is closed. NULL is ignored. */
void script_close(script *self);

typedef struct script_rules {
    const game_file *file;      /* NULL if the script has none */
    char name[TW_MAX_NAME + 1]; /* for rules_compile, if they are the whole game; else empty */
} script_rules;

/* It lasts as long as the script, which may be NULL. */
script_rules script_find_rules(const script *self);

/* The Lua state of one session. */
typedef struct script_vm script_vm;

/* Runs the script's top level, and fills in the config's `game` and `game_context`. Tracebacks go
 * to the config's `log`. */
script_vm *vm_open(script *source, session_config *config, error *problem);

/* Whether an error has cost it a call or a rule, and not its session. NULL is allowed. */
bool vm_has_skipped_code(const script_vm *self);

/* How one rule of its rules file has run. NULL past the last, or if there is no VM. */
const struct tw_bridge_rule *vm_rule_at(const script_vm *self, uint32_t index);

/* Call this after the VM's session is destroyed. NULL is ignored. */
void vm_close(script_vm *self);

#endif
