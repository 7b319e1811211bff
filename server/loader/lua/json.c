/* Lua values to and from JSON text, for runtime/json.lua. */
#include "server/json/document.h"
#include "server/loader/lua/internal.h"

#include <lauxlib.h>
#include <math.h>

#define MAX_EXACT_INTEGER 9007199254740992.0

/* To JSON. Nothing here raises an error, so no value of Jansson's is left behind. */

static json_t *to_json(lua_State *lua);

/* A list has its length at index 0. */
static json_t *list_to_json(lua_State *lua, int length)
{
    json_t *array = json_array();
    for (int i = 1; array && i <= length; i++) {
        lua_rawgeti(lua, -1, i);
        if (json_array_append_new(array, to_json(lua)) != 0)
            array = (json_decref(array), NULL);
        lua_pop(lua, 1);
    }
    return array;
}

static json_t *table_to_json(lua_State *lua)
{
    lua_rawgeti(lua, -1, 0);
    int length = lua_isnil(lua, -1) ? -1 : (int)lua_tointeger(lua, -1);
    lua_pop(lua, 1);
    if (length >= 0)
        return list_to_json(lua, length);

    json_t *object = json_object();
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        size_t size;
        const char *key = lua_tolstring(lua, -2, &size);
        if (json_object_setn_new(object, key, size, to_json(lua)) != 0)
            object = (json_decref(object), NULL);
    }
    return object;
}

/* Of the value on top of the stack. NULL for text that is not UTF-8, or when memory runs out. */
static json_t *to_json(lua_State *lua)
{
    size_t size;
    double number = lua_tonumber(lua, -1);
    switch (lua_type(lua, -1)) {
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        return fabs(number) <= MAX_EXACT_INTEGER && number == floor(number)
                   ? json_integer((json_int_t)number)
                   : json_real(number);
    case LUA_TSTRING: {
        const char *text = lua_tolstring(lua, -1, &size);
        return json_stringn(text, size);
    }
    case LUA_TTABLE:
        return table_to_json(lua);
    default:
        return json_null();
    }
}

static int push_text(lua_State *lua)
{
    lua_pushstring(lua, lua_touserdata(lua, 1));
    return 1;
}

int module_to_json(lua_State *lua)
{
    lua_settop(lua, 1);
    luaL_checkstack(lua, 3 * DOCUMENT_MAX_DEPTH + LUA_MINSTACK, "JSON");
    lua_pushcfunction(lua, push_text);
    lua_pushvalue(lua, 1);
    json_t *value = to_json(lua);
    char *text = document_write(value, JSON_SORT_KEYS);
    json_decref(value);

    lua_pop(lua, 1);
    lua_pushlightuserdata(lua, text);
    int status = lua_pcall(lua, 1, 1, 0);
    free(text);
    return status ? lua_error(lua) : 1;
}

/* From JSON. The metatable of lists is at index 2. */

static void push_value(lua_State *lua, json_t *value);

static void push_table(lua_State *lua, json_t *value)
{
    size_t index, size;
    const char *key;
    json_t *member;
    luaL_checkstack(lua, 3, "JSON");
    lua_createtable(lua, (int)json_array_size(value), (int)json_object_size(value));
    json_array_foreach (value, index, member) {
        push_value(lua, member);
        lua_rawseti(lua, -2, (int)index + 1);
    }
    json_object_keylen_foreach(value, key, size, member)
    {
        lua_pushlstring(lua, key, size);
        push_value(lua, member);
        lua_rawset(lua, -3);
    }
    if (json_is_array(value)) {
        lua_pushvalue(lua, 2);
        lua_setmetatable(lua, -2);
    }
}

/* A whole number that Lua's numbers cannot hold, such as an account's id, becomes its digits. */
static void push_value(lua_State *lua, json_t *value)
{
    char digits[24];
    if (json_is_array(value) || json_is_object(value)) {
        push_table(lua, value);
    } else if (json_is_string(value)) {
        lua_pushlstring(lua, json_string_value(value), json_string_length(value));
    } else if (json_is_integer(value) && fabs(json_number_value(value)) >= MAX_EXACT_INTEGER) {
        snprintf(digits, sizeof digits, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        lua_pushstring(lua, digits);
    } else if (json_is_number(value)) {
        lua_pushnumber(lua, json_number_value(value));
    } else if (json_is_boolean(value)) {
        lua_pushboolean(lua, json_is_true(value));
    } else {
        lua_pushnil(lua);
    }
}

static int push_root(lua_State *lua)
{
    push_value(lua, lua_touserdata(lua, 1));
    return 1;
}

int module_from_json(lua_State *lua)
{
    size_t size;
    const char *text = luaL_checklstring(lua, 1, &size);
    lua_pushcfunction(lua, push_root);
    error problem;
    json_t *root = document_read(text, size, &problem);
    if (!root) {
        lua_pushnil(lua);
        lua_pushstring(lua, problem.text);
        return 2;
    }
    lua_pushlightuserdata(lua, root);
    lua_pushvalue(lua, 2);
    int status = lua_pcall(lua, 2, 1, 0);
    json_decref(root);
    return status ? lua_error(lua) : 1;
}
