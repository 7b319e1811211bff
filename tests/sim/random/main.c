/* Runs the simulation over a range of seeds. A failure names its seed, which repeats it exactly. */
#define _POSIX_C_SOURCE 200809L

#include "common/cli/options.h"
#include "tests/sim/random/run.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SEEDS_THAT_TRY_ALL = 100 };

static char last_words[64];

static void name_the_seed(int number)
{
    (void)!write(STDERR_FILENO, last_words, strlen(last_words));
    raise(number);
}

/* False if some promise was never put to the test. */
static bool print_tally(const tally *counts)
{
    const struct {
        const char *what;
        uint64_t count;
    } rows[] = {
        { "complete mirrors compared", counts->complete_mirrors },
        { "entities compared whole", counts->whole_entities },
        { "changes that passed a lost packet", counts->unblocked_changes },
        { "private values found absent", counts->private_values },
        { "ticks held back by the budget", counts->ticks_held_back },
        { "clients that settled to bare headers", counts->quiet_clients },
        { "changes found in order", counts->changes },
    };
    bool all_tried = true;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        printf("%12" PRIu64 " %s\n", rows[i].count, rows[i].what);
        all_tried &= rows[i].count > 0;
    }
    return all_tried;
}

int main(int argc, char **argv)
{
    uint64_t first;
    uint32_t count;
    const option_spec options[] = {
        { "seed", "N", "The first seed", .wide = &first, .preset = "1" },
        { "count", "N", "How many seeds", .count = &count, .min = 1, .max = 1e9, .preset = "1" },
        { 0 },
    };
    options_parse(&(program_spec){ "test_simulation",
                                   "Checks the promises of replication on random games.", options },
                  argc, argv);
    struct sigaction on_crash = { .sa_handler = name_the_seed, .sa_flags = (int)SA_RESETHAND };
    sigaction(SIGABRT, &on_crash, NULL);

    tally counts = { 0 };
    uint32_t failures = 0;
    for (uint64_t seed = first; seed - first < count; seed++) {
        snprintf(last_words, sizeof last_words, "--seed %" PRIu64 ": aborted\n", seed);
        error problem;
        if (!run_seed(seed, &counts, &problem)) {
            fprintf(stderr, "--seed %" PRIu64 ": %s\n", seed, problem.text);
            failures++;
        }
    }
    bool all_tried = print_tally(&counts);
    printf("%u of %u seeds failed\n", failures, count);
    return failures || (count >= SEEDS_THAT_TRY_ALL && !all_tried);
}
