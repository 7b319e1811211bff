/* A script in the rig. */
#ifndef TESTS_LUA_HOSTED_H
#define TESTS_LUA_HOSTED_H

#include "tests/sim/rig.h"

/* The path is from the root of the source. A Lua error aborts the test, and shows its traceback. */
rig *hosted_open(const char *path, const char *const *settings);
void hosted_close(void);

#endif
