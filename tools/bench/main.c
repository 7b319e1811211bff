/* tickwire-bench: runs the benchmark that the first argument names. */
#include "common/base/array.h"
#include "common/cli/options.h"
#include "tools/bench/benchmarks.h"

#include <stdio.h>

static const struct {
    const char *name;
    benchmark_main *run;
} benchmarks[] = {
    { "replication", replication_benchmark },
    { "floor", floor_benchmark },
    { "ecs", ecs_benchmark },
    { "spatial", spatial_benchmark },
    { "saves", saves_benchmark },
    { "scaling", scaling_benchmark },
    { NULL, NULL },
};

int main(int argc, char **argv)
{
    const char *names[COUNT_OF(benchmarks)];
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++)
        names[i] = benchmarks[i].name;

    uint32_t chosen = 0;
    const option_spec options[] = {
        { "benchmark", "BENCHMARK", "What to measure", .positional = true, .choice = &chosen,
          .choices = names },
        { 0 },
    };
    const program_spec bench = {
        "tickwire-bench", "Measures a part of Tickwire. Each benchmark has a --help of its own.",
        options
    };
    options_parse(&bench, argc < 2 ? argc : 2, argv);
    error problem;
    if (benchmarks[chosen].run(argc - 1, argv + 1, &problem))
        return EXIT_SUCCESS;
    fprintf(stderr, "tickwire-bench: %s\n", problem.text);
    return EXIT_FAILURE;
}
