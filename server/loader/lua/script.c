/* Opens and closes scripts and their VMs. */
#include "server/loader/lua/internal.h"

#include <assert.h>
#include <errno.h>
#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

static int append_bytecode(lua_State *lua, const void *bytes, size_t size, void *context)
{
    (void)lua;
    byte_writer *code = context;
    bytes_put(code, bytes, size);
    return code->failed;
}

/* Parsing the runtime is over half the work of starting a VM, so only the first does it. The
 * script's own files are parsed each time, because LuaJIT's bytecode leaves out the keys that a
 * table's constructor reserves, which would slow a game's code. */
static void load_module(lua_State *lua, script *source, uint32_t index, const char *chunk_name)
{
    const char *text = runtime_modules[index].text;
    if (source->first) {
        const byte_array *code = &source->bytecode.items[index].bytes;
        if (luaL_loadbuffer(lua, (const char *)code->items, code->count, chunk_name) != 0)
            lua_error(lua);
    } else if (luaL_loadbuffer(lua, text, strlen(text), chunk_name) != 0) {
        lua_error(lua);
    } else if (!array_extend(&source->bytecode, index + 1) ||
               lua_dump(lua, append_bytecode, &source->bytecode.items[index]) != 0) {
        luaL_error(lua, "out of memory");
    }
}

static void preload_runtime(lua_State *lua, script *source)
{
    luaL_findtable(lua, LUA_GLOBALSINDEX, "package.preload", 0);
    for (uint32_t i = 0; runtime_modules[i].path; i++) {
        const char *path = runtime_modules[i].path;
        char chunk_name[64];
        snprintf(chunk_name, sizeof chunk_name, "=tickwire.%.*s", (int)strcspn(path, "."), path);
        load_module(lua, source, i, chunk_name);
        lua_setfield(lua, -2, chunk_name + 1);
    }
}

/* Runs as a protected call, because it raises a Lua error when memory runs out. */
static int start_runtime(lua_State *lua)
{
    script_vm *self = lua_touserdata(lua, 1);
    limits_bound_heap(lua);
    luaL_openlibs(lua);
    vm_install_host(self);
    preload_runtime(lua, self->source);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "tickwire.main");
    lua_call(lua, 1, 1);
    self->handlers = luaL_ref(lua, LUA_REGISTRYINDEX);
    return 0;
}

static bool start_vm(script_vm *self, error *problem)
{
    if (!self->main)
        return error_fail(problem, "out of memory");
    if (lua_cpcall(self->main, start_runtime, self) != 0)
        return error_fail(problem, "cannot start Lua: %s", lua_tostring(self->main, -1));
    return vm_call(self, TW_ON_LOAD, problem);
}

script_vm *vm_open(script *source, session_config *config, error *problem)
{
    script_vm *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    lua_State *lua = luaL_newstate();
    *self = (script_vm){ .bridge.library = &source->library,
                         .bridge.stopwatch_ns = config->stopwatch_ns,
                         .source = source,
                         .main = lua,
                         .running = lua,
                         .log = config->log,
                         .log_context = config->context };
    callbacks_install(&self->bridge);
    if (!start_vm(self, problem)) {
        vm_close(self);
        return NULL;
    }
    config->game = &self->bridge.game;
    config->game_context = self;
    return self;
}

void vm_close(script_vm *self)
{
    if (self && self->main) {
        assert(!self->depth && self->running == self->main);
        self->bridge.world = NULL; /* so that finalizers cannot use the destroyed world */
        lua_close(self->main);
    }
    free(self);
}

bool vm_has_skipped_code(const script_vm *self)
{
    return self && self->has_skipped_code;
}

script *script_open(const char *path, game_files *files, const tw_game **description,
                    error *problem)
{
    script *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    snprintf(self->path, sizeof self->path, "%s", path);
    self->files = files;
    if (script_read(self, path, problem))
        self->first = vm_open(self, &(session_config){ 0 }, problem);
    else if (!problem->text[0])
        error_set(problem, "cannot find the game: %s: %s", strerror(ENOENT), path);
    if (!self->first) {
        script_close(self);
        return NULL;
    }
    files->complete = true;
    *description = &self->first->bridge.game;
    return self;
}

void script_close(script *self)
{
    if (!self)
        return;
    vm_close(self->first);
    loader_close(&self->loaded_library);
    for (uint32_t i = 0; i < self->bytecode.count; i++)
        array_free(&self->bytecode.items[i].bytes);
    array_free(&self->bytecode);
    free(self);
}
