/* A Lua state, and the few things that its runtime cannot do through the FFI. */
#include "server/loader/lua/embedded.h"
#include "server/loader/lua/state.h"

#include <lauxlib.h>
#include <lualib.h>
#include <stdio.h>
#include <string.h>

/* The module tickwire.host. */

static machine *machine_of(lua_State *lua)
{
    return lua_touserdata(lua, lua_upvalueindex(1));
}

/* read(path): the text, or nil and maybe why not. */
static int host_read(lua_State *lua)
{
    error problem;
    const script_file *file =
        script_read(machine_of(lua)->source, luaL_checkstring(lua, 1), &problem);
    lua_pushstring(lua, file ? file->text : NULL);
    lua_pushstring(lua, problem.text[0] ? problem.text : NULL);
    return 2;
}

/* load_library(name): nil, or why not. */
static int host_load_library(lua_State *lua)
{
    error problem;
    bool loaded = script_load_library(machine_of(lua)->source, luaL_checkstring(lua, 1), &problem);
    lua_pushstring(lua, loaded ? NULL : problem.text);
    return 1;
}

/* change(...): whether the bridge's change was made. The arguments only keep its data alive. */
static int host_change(lua_State *lua)
{
    machine *self = machine_of(lua);
    lua_State *outer = self->running;
    self->running = lua;
    bool done = calls_change(&self->bridge);
    self->running = outer;
    lua_pushboolean(lua, done);
    return 1;
}

static int host_log(lua_State *lua)
{
    const machine *self = machine_of(lua);
    const char *line = luaL_checkstring(lua, 1);
    if (self->bridge.world)
        tw_log(self->bridge.world, line);
    else if (self->log)
        self->log(self->log_context, SESSION_INFO, line);
    return 0;
}

static void offer_host(lua_State *lua, machine *self)
{
    static const luaL_Reg functions[] = {
        { "read", host_read },
        { "load_library", host_load_library },
        { "change", host_change },
        { "log", host_log },
        { NULL, NULL },
    };
    lua_pushlightuserdata(lua, self);
    luaL_findtable(lua, LUA_REGISTRYINDEX, "_LOADED", 0);
    lua_newtable(lua);
    lua_pushvalue(lua, -3);
    luaL_setfuncs(lua, functions, 1);
    lua_pushlightuserdata(lua, &self->bridge);
    lua_setfield(lua, -2, "bridge");
    lua_pushstring(lua, runtime_declarations);
    lua_setfield(lua, -2, "declarations");
    lua_pushstring(lua, self->source->path);
    lua_setfield(lua, -2, "path");
    lua_setfield(lua, -2, "tickwire.host");
}

/* Starting. Even this raises Lua errors when memory runs out, so it is a protected call. */

static void offer_runtime(lua_State *lua)
{
    luaL_findtable(lua, LUA_GLOBALSINDEX, "package.preload", 0);
    for (const runtime_module *module = runtime_modules; module->name; module++) {
        const char *chunk_name = lua_pushfstring(lua, "=%s", module->name);
        if (luaL_loadbuffer(lua, module->source, strlen(module->source), chunk_name) != 0)
            lua_error(lua);
        lua_setfield(lua, -3, module->name);
        lua_pop(lua, 1);
    }
}

static int keep_field(lua_State *lua, const char *name)
{
    lua_getfield(lua, -1, name);
    return luaL_ref(lua, LUA_REGISTRYINDEX);
}

static int start_runtime(lua_State *lua)
{
    machine *self = lua_touserdata(lua, 1);
    luaL_openlibs(lua);
    offer_host(lua, self);
    offer_runtime(lua);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "tickwire.main");
    lua_call(lua, 1, 1);
    self->handlers = keep_field(lua, "handlers");
    self->describe = keep_field(lua, "describe");
    lua_getfield(lua, -1, "run_script");
    lua_setfield(lua, LUA_REGISTRYINDEX, "run_script");
    return 0;
}

static bool start_machine(machine *self, error *problem)
{
    if (!self->main)
        return error_fail(problem, "out of memory");
    if (lua_cpcall(self->main, start_runtime, self) != 0)
        return error_fail(problem, "cannot start Lua: %s", lua_tostring(self->main, -1));
    lua_getfield(self->main, LUA_REGISTRYINDEX, "run_script");
    return machine_call(self, problem);
}

machine *machine_open(script *source, session_config *config, error *problem)
{
    machine *self = malloc(sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    lua_State *lua = luaL_newstate();
    *self = (machine){ .bridge.library = &source->library,
                       .source = source,
                       .main = lua,
                       .running = lua,
                       .log = config->log,
                       .log_context = config->context };
    calls_connect(&self->bridge);
    if (!start_machine(self, problem)) {
        machine_close(self);
        return NULL;
    }
    config->game = &self->bridge.game;
    config->game_context = self;
    return self;
}

void machine_close(machine *self)
{
    if (self && self->main) {
        self->bridge.world = NULL; /* for finalizers */
        lua_close(self->main);
    }
    free(self);
}

/* Errors. */

static const char *take_line(const char *text, error *line)
{
    size_t length = strcspn(text, "\n");
    error_set(line, "%.*s", (int)length, text);
    return text + length + (text[length] == '\n');
}

static void log_lines(const machine *self, const char *text)
{
    while (self->log && *text) {
        error line;
        text = take_line(text, &line);
        self->log(self->log_context, SESSION_WARNING, line.text);
    }
}

bool machine_call(machine *self, error *problem)
{
    lua_State *lua = self->running;
    int base = lua_gettop(lua);
    lua_rawgeti(lua, LUA_REGISTRYINDEX, self->describe);
    lua_insert(lua, base);
    bool succeeded = lua_pcall(lua, 0, 0, base) == 0;
    if (!succeeded) {
        const char *text = lua_isstring(lua, -1) ? lua_tostring(lua, -1) : "a Lua error";
        take_line(text, problem);
        if (!self->broken)
            log_lines(self, text);
    }
    lua_settop(lua, base - 1);
    return succeeded;
}
