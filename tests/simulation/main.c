/* Runs the simulation over a range of seeds. A failure names its seed, which repeats it exactly. */
#define _POSIX_C_SOURCE 200809L

#include "common/cli/options.h"
#include "server/workers/workers.h"
#include "tests/simulation/crashes.h"
#include "tests/simulation/exchange.h"
#include "tests/simulation/run.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { SEEDS_THAT_TEST_ALL = 100, SEEDS_PER_EXCHANGE = 3, WORKER_COUNT = 3 };

static char abort_message[64];

static void print_seed(int number)
{
    (void)!write(STDERR_FILENO, abort_message, strlen(abort_message));
    raise(number);
}

/* False if some promise was never tested. */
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
        { "clients that settled to empty headers", counts->quiet_clients },
        { "mirrors with fewer snapshots than ticks", counts->sparse_mirrors },
        { "mirrors of idle clients", counts->idle_mirrors },
        { "changes found in order", counts->changes },
        { "clients that ran the handshake and the cipher", counts->secure_clients },
        { "clients with the coding of version 1.0", counts->old_clients },
        { "seeds with a crowd of clients", counts->crowds },
        { "rounds of several jobs run on workers", counts->parallel_rounds },
        { "requests answered or refused", counts->answers },
        { "requests that ended unanswered", counts->unanswered },
        { "payloads compared whole", counts->payloads },
        { "events that found their state", counts->events_after_state },
        { "events converted for an outdated client", counts->converted_events },
        { "resumes during an exchange", counts->resumes },
        { "reloads during an exchange", counts->reloads },
        { "crashes recovered from with 1, 2 and 8 workers", counts->crashes },
    };
    bool all_tried = true;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        printf("%12" PRIu64 " %s\n", rows[i].count, rows[i].what);
        all_tried &= rows[i].count > 0;
    }
    return all_tried;
}

static workers *start_workers(uint32_t count)
{
    error problem;
    workers *started = workers_create(count, &problem);
    if (!started) {
        fprintf(stderr, "test_simulation: %s\n", problem.text);
        exit(EXIT_FAILURE);
    }
    return started;
}

int main(int argc, char **argv)
{
    uint64_t first;
    uint32_t count, crashes_every;
    const option_spec options[] = {
        { "seed", "N", "The first seed", .wide = &first, .preset = "1" },
        { "count", "N", "How many seeds", .count = &count, .min = 1, .max = 1e9, .preset = "1" },
        { "crashes-every", "N", "Crash and recover on every Nth seed", .count = &crashes_every,
          .min = 1, .max = 1e9, .preset = "20" },
        { 0 },
    };
    options_parse(&(program_spec){ "test_simulation",
                                   "Checks the promises of replication on random games.", options },
                  argc, argv);
    struct sigaction on_crash = { .sa_handler = print_seed, .sa_flags = (int)SA_RESETHAND };
    sigaction(SIGABRT, &on_crash, NULL);

    workers *threads = start_workers(WORKER_COUNT);
    workers *pools[CRASH_POOLS] = { start_workers(1), start_workers(2), start_workers(8) };
    const executor *executors[CRASH_POOLS];
    for (uint32_t i = 0; i < CRASH_POOLS; i++)
        executors[i] = workers_executor(pools[i]);

    error problem;
    tally counts = { 0 };
    uint32_t failures = 0;
    for (uint64_t seed = first; seed - first < count; seed++) {
        snprintf(abort_message, sizeof abort_message, "--seed %" PRIu64 ": aborted\n", seed);
        if (!run_seed(seed, workers_executor(threads), &counts, &problem) ||
            (seed % SEEDS_PER_EXCHANGE == 0 && !exchange_seed(seed, &counts, &problem)) ||
            (seed % crashes_every == 0 && !crashes_seed(seed, executors, &counts, &problem))) {
            fprintf(stderr, "--seed %" PRIu64 ": %s\n", seed, problem.text);
            failures++;
        }
    }
    workers_destroy(threads);
    for (uint32_t i = 0; i < CRASH_POOLS; i++)
        workers_destroy(pools[i]);
    bool all_tried = print_tally(&counts);
    printf("%u of %u seeds failed\n", failures, count);
    return failures || (count >= SEEDS_THAT_TEST_ALL && !all_tried);
}
