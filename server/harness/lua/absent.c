/* For a build without LuaJIT. */
#include "server/harness/failure.h"
#include "server/harness/lua/lua_tests.h"

void lua_tests_load(const char *path)
{
    test_fail("tickwire-test: cannot run %s, since this build has no LuaJIT", path);
}
