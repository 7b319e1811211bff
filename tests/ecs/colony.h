/* A small game whose parallel systems use all that a parallel system may: writes, lookups, nested
 * queries, searches, random numbers and every deferred change. */
#ifndef TESTS_ECS_COLONY_H
#define TESTS_ECS_COLONY_H

#include <tickwire/ecs.h>

/* NULL when memory runs out at once; if it does later, the world has the error. */
tw_world *colony_create(uint64_t seed, uint32_t population);

#endif
