/* The Lua sources in runtime/, which the build embeds in the program. */
#ifndef SERVER_LOADER_LUA_EMBEDDED_H
#define SERVER_LOADER_LUA_EMBEDDED_H

typedef struct runtime_module {
    const char *name; /* runtime/api.lua is "tickwire.api" */
    const char *source;
} runtime_module;

extern const runtime_module runtime_modules[]; /* the last entry has a NULL name */
extern const char *const runtime_declarations; /* bridge.h, preprocessed */

#endif
