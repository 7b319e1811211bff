/* Checks the promises of events, requests and payloads on one seed. This is a game of its own,
 * because the model of replication knows nothing of resumes and reloads. */
#ifndef TESTS_SIMULATION_EXCHANGE_H
#define TESTS_SIMULATION_EXCHANGE_H

#include "tests/simulation/checker.h"

/* Sends them over bad links, through resumes and reloads, and then waits until all have arrived.
 * Adds to `counts`. */
bool exchange_seed(uint64_t seed, tally *counts, error *problem);

#endif
