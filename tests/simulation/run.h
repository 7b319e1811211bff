/* Checks the seven promises of docs/replication.md on one seed. */
#ifndef TESTS_SIMULATION_RUN_H
#define TESTS_SIMULATION_RUN_H

#include "server/ecs/executor.h"
#include "tests/simulation/checker.h"

/* Plays the seed's game over bad links, and then lets every mirror converge. Plays it again with
 * other secrets, and compares what client 0 is sent. A seed with a crowd of clients runs on
 * `runner`. Adds to `counts`. */
bool run_seed(uint64_t seed, const executor *runner, tally *counts, error *problem);

#endif
