/* The example game that a test is linked with, in C or in Lua. */
#ifndef TESTS_EXAMPLES_EXAMPLE_H
#define TESTS_EXAMPLES_EXAMPLE_H

#include "tests/sim/rig.h"

/* Starts it with a small world. The description lasts until example_close. */
rig *example_open(uint64_t seed, const tw_game **description);
void example_close(rig *server);

#endif
