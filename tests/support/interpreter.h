/* A plain LuaJIT state within a test, as a client program has. */
#ifndef TESTS_SUPPORT_INTERPRETER_H
#define TESTS_SUPPORT_INTERPRETER_H

#include <lua.h>

/* It can require the binding, the files of examples/lua and those of tests/lua. */
lua_State *interpreter_open(void);

/* Runs the code with the values on the stack as its `...`, and leaves its one result there instead.
 * An error fails the test. */
void interpreter_run(lua_State *lua, const char *code);

/* Writes the files of Lua that a page of docs/ shows to the working directory. */
void interpreter_extract_manual(const char *page);

#endif
