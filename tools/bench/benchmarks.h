/* The subcommands of tickwire-bench. Each is a `main` whose argv[0] is the subcommand's name. */
#ifndef TOOLS_BENCH_BENCHMARKS_H
#define TOOLS_BENCH_BENCHMARKS_H

typedef int benchmark_main(int argc, char **argv);

benchmark_main replication_benchmark;
benchmark_main floor_benchmark;
benchmark_main ecs_benchmark;
benchmark_main spatial_benchmark;
benchmark_main saves_benchmark;
benchmark_main scaling_benchmark;

#endif
