/* One seed's trial of the seven promises of docs/replication.md. */
#ifndef TESTS_SIM_RANDOM_RUN_H
#define TESTS_SIM_RANDOM_RUN_H

#include "tests/sim/random/witness.h"

/* Plays the seed's game under its weather, and then lets every mirror settle. Plays it again with
 * other secrets, to compare what the spy is sent. Adds to `counts`. */
bool run_seed(uint64_t seed, tally *counts, error *problem);

#endif
