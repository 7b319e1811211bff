#include "server/harness/lua/lua_tests.h"

#include "common/cli/clock.h"
#include "common/cli/installation.h"
#include "server/harness/failure.h"
#include "server/harness/lua/lua_world.h"
#include "server/harness/test_clients.h"
#include "server/harness/test_list.h"
#include "server/loader/lua/internal.h"

#include <lualib.h>
#include <stdio.h>

#define MODULE_FOLDER "share/lua/5.1"

static lua_State *state;

/* Calls a function of the module tickwire.test.runner with the argument on top of the stack. */
static void call_runner(const char *name)
{
    lua_getfield(state, LUA_REGISTRYINDEX, "runner");
    lua_getfield(state, -1, name);
    lua_pushvalue(state, -3);
    if (lua_pcall(state, 1, 0, 0) != 0) {
        test_print_location = NULL;
        test_fail("%s", lua_tostring(state, -1));
    }
    lua_pop(state, 2);
}

static void print_location(void)
{
    lua_Debug frame;
    for (int level = 0; lua_getstack(state, level, &frame) && lua_getinfo(state, "Sl", &frame);
         level++)
        if (frame.currentline > 0 && !strstr(frame.source, MODULE_FOLDER))
            fprintf(stderr, "    at %s:%d\n", frame.short_src, frame.currentline);
}

static void run_current(void)
{
    test_print_location = print_location;
    lua_pushnumber(state, test_list_current() + 1);
    call_runner("run");
}

/* The module tickwire.harness. */

/* add(name, settings, tickets): the caller keeps the texts from being collected. */
static int add(lua_State *lua)
{
    size_t count = lua_objlen(lua, 2);
    const char **settings = lua_newuserdata(lua, (count + 1) * sizeof *settings);
    for (size_t i = 0; i <= count; i++) {
        lua_rawgeti(lua, 2, (int)i + 1);
        settings[i] = lua_tostring(lua, -1);
        lua_pop(lua, 1);
    }
    luaL_ref(lua, LUA_REGISTRYINDEX);
    tw_test test = { luaL_checkstring(lua, 1), run_current, settings,
                     .tickets = (uint32_t)lua_toboolean(lua, 3) };
    tw_test_add_sized(&test, sizeof test);
    return 0;
}

/* advance(): runs the server for one tick, and returns the time in seconds. */
static int advance(lua_State *lua)
{
    test_clients_verify();
    test_server_advance();
    lua_pushnumber(lua, clock_now_seconds());
    return 1;
}

/* patience(): in ticks. */
static int patience(lua_State *lua)
{
    lua_pushnumber(lua, test_server_patience());
    return 1;
}

static void add_module_folder(const char *folder)
{
    lua_getglobal(state, "package");
    lua_pushfstring(state, "%s/?.lua;", folder);
    lua_getfield(state, -2, "path");
    lua_concat(state, 2);
    lua_setfield(state, -2, "path");
    lua_pop(state, 1);
}

void lua_tests_load(const char *path)
{
    static const luaL_Reg functions[] = { { "add", add },
                                          { "advance", advance },
                                          { "patience", patience },
                                          { "from_json", module_from_json },
                                          { "to_json", module_to_json },
                                          { NULL, NULL } };
    test_require_memory((state = luaL_newstate()) != NULL);
    luaL_openlibs(state);
    luaL_findtable(state, LUA_REGISTRYINDEX, "_LOADED", 0);
    lua_newtable(state);
    luaL_setfuncs(state, functions, 0);
    luaL_setfuncs(state, lua_world_functions, 0);
    lua_setfield(state, -2, "tickwire.harness");
    add_module_folder(lua_pushfstring(state, "%s/" MODULE_FOLDER, installation_prefix()));
    if (luaL_dostring(state, "return require 'tickwire.test.runner'"))
        test_fail("%s", lua_tostring(state, -1));
    lua_setfield(state, LUA_REGISTRYINDEX, "runner");
    lua_pushstring(state, path);
    call_runner("load");
}
