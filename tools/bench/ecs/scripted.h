/* What a system costs in Lua, as a multiple of the same system in C. */
#ifndef TOOLS_BENCH_ECS_SCRIPTED_H
#define TOOLS_BENCH_ECS_SCRIPTED_H

#include "common/base/error.h"
#include "tools/bench/ecs/contender.h"

typedef enum scripted_level { SCRIPTED_COLUMNS, SCRIPTED_ROWS, SCRIPTED_RULES } scripted_level;

/* Gives the best pass in Lua over the best in C, or zero in a build without LuaJIT. */
bool scripted_measure(const workload *load, scripted_level level, uint32_t rounds, double *ratio,
                      error *problem);

#endif
