/* How much a second worker speeds up a parallel system that is heavy on arithmetic. */
#ifndef TOOLS_BENCH_ECS_SPEEDUP_H
#define TOOLS_BENCH_ECS_SPEEDUP_H

#include "common/base/error.h"
#include "tools/bench/ecs/contender.h"

/* Gives the best tick on one worker over the best tick on two. */
bool speedup_measure(const workload *load, uint32_t rounds, double *speedup, error *problem);

#endif
