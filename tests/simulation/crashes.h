/* Checks on one seed that a session is a function of a checkpoint and its steps. */
#ifndef TESTS_SIMULATION_CRASHES_H
#define TESTS_SIMULATION_CRASHES_H

#include "server/ecs/executor.h"
#include "tests/simulation/checker.h"

enum { CRASH_POOLS = 3 };

/* Plays over bad links, takes checkpoints and crashes at random points, and recovers on each of the
 * pools. Every recovery must reach the world that crashed, and the clients must miss nothing. */
bool crashes_seed(uint64_t seed, const executor *const pools[CRASH_POOLS], tally *counts,
                  error *problem);

#endif
