#include "tests/support/interpreter.h"

#include <criterion/criterion.h>
#include <lauxlib.h>
#include <lualib.h>

lua_State *interpreter_open(void)
{
    lua_State *lua = luaL_newstate();
    cr_assert_not_null(lua);
    luaL_openlibs(lua);
    lua_pushliteral(lua, SOURCE_FOLDER);
    interpreter_run(lua,
                    "for _, folder in ipairs { 'client_lib/bindings', 'examples', 'tests' } do"
                    "    package.path = ('%s/%s/lua/?.lua;'):format(..., folder) .. package.path "
                    "end");
    lua_pop(lua, 1);
    return lua;
}

void interpreter_run(lua_State *lua, const char *code)
{
    cr_assert_eq(luaL_loadstring(lua, code), 0, "%s", lua_tostring(lua, -1));
    lua_insert(lua, 1);
    int status = lua_pcall(lua, lua_gettop(lua) - 1, 1, 0);
    cr_assert_eq(status, 0, "%s", lua_tostring(lua, -1));
}

void interpreter_extract_manual(const char *page)
{
    lua_State *lua = interpreter_open();
    lua_pushfstring(lua, "%s/docs/%s", SOURCE_FOLDER, page);
    interpreter_run(lua, "require('manual').extract(...)");
    lua_close(lua);
}
