/* The Lua half of this folder, which the build puts into the program. */
#ifndef SERVER_LOADER_LUA_EMBEDDED_H
#define SERVER_LOADER_LUA_EMBEDDED_H

typedef struct runtime_module {
    const char *name; /* runtime/values.lua is "tickwire.values" */
    const char *source;
} runtime_module;

extern const runtime_module runtime_modules[]; /* ended by a zeroed one */
extern const char *const runtime_declarations; /* bridge.h, preprocessed */

#endif
