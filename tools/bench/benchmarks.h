/* The subcommands of tickwire-bench. For each, argv[0] is its name. */
#ifndef TOOLS_BENCH_BENCHMARKS_H
#define TOOLS_BENCH_BENCHMARKS_H

#include "common/base/error.h"

typedef bool benchmark_main(int argc, char **argv, error *problem);

benchmark_main replication_benchmark;
benchmark_main floor_benchmark;
benchmark_main ecs_benchmark;
benchmark_main spatial_benchmark;
benchmark_main saves_benchmark;
benchmark_main scaling_benchmark;

#endif
