/* What world.lua needs to read and change a session's world. */
#ifndef SERVER_HARNESS_LUA_LUA_WORLD_H
#define SERVER_HARNESS_LUA_LUA_WORLD_H

#include <lauxlib.h>

/* Each takes the session's name first. */
extern const luaL_Reg lua_world_functions[];

#endif
