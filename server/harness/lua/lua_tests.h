/* Tests in Lua. They have a Lua state of their own, apart from those of the game's sessions. */
#ifndef SERVER_HARNESS_LUA_LUA_TESTS_H
#define SERVER_HARNESS_LUA_LUA_TESTS_H

/* Runs the file's top level, which adds its tests to the list. Exits if that fails. */
void lua_tests_load(const char *path);

#endif
