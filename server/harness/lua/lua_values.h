/* Described structs to and from plain Lua tables. An entity is a table that has its id at index 0.
 */
#ifndef SERVER_HARNESS_LUA_LUA_VALUES_H
#define SERVER_HARNESS_LUA_LUA_VALUES_H

#include <lua.h>
#include <tickwire/schema.h>

/* `entities` is the stack index of a table that gives the entity of any id. */
void lua_values_push(lua_State *lua, const tw_component *description, const void *data,
                     int entities);

/* Pops a table, and writes its fields into `data`. Raises an error if one does not fit. */
void lua_values_pop(lua_State *lua, const tw_component *description, void *data);

#endif
