/* The structs behind script.h, and the functions that the files of this folder share. */
#ifndef SERVER_LOADER_LUA_INTERNAL_H
#define SERVER_LOADER_LUA_INTERNAL_H

#include "common/base/bytes.h"
#include "common/base/embedded_file.h"
#include "server/loader/loader.h"
#include "server/loader/lua/bridge.h"
#include "server/loader/lua/script.h"

#include <lua.h>

enum {
    MAX_HEAP_MIB = 512,       /* after a call and a full collection */
    MAX_PEAK_HEAP_MIB = 1024, /* at any moment, garbage included */
};

/* The first VM reads the files and loads the library. Later VMs use these copies, so they run the
 * same code even if the files on disk have changed. */
struct script {
    char path[PATH_MAX];
    game_files *files;
    char rules_path[PATH_MAX]; /* empty if it has no rules file */
    loaded_game loaded_library;
    tw_game library;             /* upgraded to the current struct layout */
    ARRAY(byte_writer) bytecode; /* each of `runtime_modules`, as the first VM compiled it */
    script_vm *first;            /* has no session; holds the script's description */
};

struct script_vm {
    tw_bridge bridge;
    script *source;
    lua_State *main;
    lua_State *running; /* the coroutine that is making a change, or else `main` */
    int handlers;       /* the registry reference of the table of handlers */
    uint32_t depth;     /* of nested calls into Lua */
    bool failed;        /* after an error, no more handlers run */
    bool has_skipped_code;
    void (*log)(void *context, session_log_level level, const char *line);
    void *log_context;
};

extern const embedded_file runtime_modules[]; /* runtime/api.lua is the module "tickwire.api" */
extern const char runtime_declarations[];     /* bridge.h, preprocessed */

/* Returns a file of the script, which is read from disk only while the first VM starts. NULL with
 * an empty `problem` means that the file does not exist, or that the first VM did not read it. */
const game_file *script_read(script *self, const char *path, error *problem);

bool script_load_library(script *self, const char *name, error *problem);

/* Whether the calling thread's stack is too full for the script to recurse further. */
bool limits_stack_is_full(void);

/* Makes allocations beyond MAX_PEAK_HEAP_MIB fail. Call it first, in protected mode. */
void limits_bound_heap(lua_State *lua);

/* Logs each line of the text as a warning. */
void vm_warn(const script_vm *self, const char *text);

/* Calls a handler in protected mode. An error is logged with its traceback. */
bool vm_call(script_vm *self, uintptr_t handler, error *problem);

/* Fills in the bridge's pointers to the functions that call Lua. */
void callbacks_install(tw_bridge *bridge);

/* to_json(value): the text, or nil if a string is not UTF-8. The value is as json.lua makes it. */
int module_to_json(lua_State *lua);

/* from_json(text, metatable of lists): the value, or nil and the cause. */
int module_from_json(lua_State *lua);

/* compile_rules(path): its Lua and, as JSON, what that refers to; or nil and the cause. */
int module_compile_rules(lua_State *lua);

/* Registers the module tickwire.host, and fills in the bridge's pointers to C helpers. */
void vm_install_host(script_vm *self);

#endif
