/* Runs a Lua game in the simulation's test rig. */
#ifndef TESTS_LUA_HOSTED_H
#define TESTS_LUA_HOSTED_H

#include "tests/sim/rig.h"

/* The path is relative to the source root. A Lua error prints its traceback and aborts the test. */
rig *hosted_open(const char *path, const char *const *settings);
void hosted_close(void);

const tw_game *hosted_description(void);

/* The tracebacks of the script's errors, which the rig's log lacks. */
const char *hosted_errors(void);

#endif
