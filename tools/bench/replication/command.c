/* tickwire-bench replication: its command line and its report. */
#include "common/cli/options.h"
#include "protocol/secure/cipher.h"
#include "server/workers/workers.h"
#include "tools/bench/benchmarks.h"
#include "tools/bench/figures.h"
#include "tools/bench/replication/trial.h"

#include <inttypes.h>

/* The headers of IPv4, UDP and ENet, and the cipher's number and tag. */
enum { DATAGRAM_OVERHEAD = 20 + 8 + 10 + CIPHER_MAX_OVERHEAD };

typedef struct command {
    trial_plan plan;
    uint32_t workers;
    bool json;
} command;

static void read_command(command *self, int argc, char **argv)
{
    trial_plan *plan = &self->plan;
    uint32_t chosen = 0;
    option_span round_trip_ms = { 0 };
    const option_spec options[] = {
        { "scene", "SCENE", "What to run", .positional = true, .choice = &chosen,
          .choices = scene_names },
        { "seed", "N", "Decides the scene, the round trips and the losses", "1",
          .wide = &plan->seed },
        { "ticks", "N", "Ticks to measure, if not those of four seconds", .count = &plan->ticks,
          .min = 1, .max = 1e6 },
        { "loss", "PERCENT", "Datagrams lost in each direction", "1", .number = &plan->loss_percent,
          .max = 90 },
        { "round-trip", "MS[-MS]", "Each client has a fixed one within this span", "30-150",
          .span = &round_trip_ms, .max = TRIAL_MAX_ROUND_TRIP_MS },
        { "scale", "N", "Times the entities and clients, at the same density", "1",
          .number = &plan->scale, .min = SCENE_MIN_SCALE, .max = SCENE_MAX_SCALE },
        { "sessions", "N", "Sessions, if not the scene's own number", .count = &plan->sessions,
          .min = 1, .max = 10000 },
        { "watch", "N", "Clients whose mirrors are audited, if not a sample that is quick",
          .count = &plan->watched, .min = 1, .max = 1e9 },
        { "workers", "N", "Threads; with more than one, the times are by the wall clock", "1",
          .count = &self->workers, .min = 1, .max = WORKERS_MAX },
        { "stepped", .help = "Sync positions and headings without TW_LINEAR",
          .flag = &plan->stepped },
        { "old-clients", .help = "Offer no wire features, as clients of version 1.0 do",
          .flag = &plan->old_clients },
        { "json", .help = "Print one JSON object", .flag = &self->json },
        { 0 },
    };
    options_parse(&(program_spec){ "tickwire-bench replication",
                                   "Runs a scene's server and clients over a simulated network.",
                                   options },
                  argc, argv);
    plan->scene_name = scene_names[chosen];
    plan->min_round_trip_ms = round_trip_ms.low;
    plan->max_round_trip_ms = round_trip_ms.high;
}

static double per(double amount, double count)
{
    return count > 0 ? amount / count : 0;
}

static bool print_result(const command *given, const trial_result *result, error *problem)
{
    const scene *params = &result->params;
    const tally *totals = &result->totals;
    const audit_results *found = &result->found;
    const histogram *staleness = &found->staleness_ticks;
    double updates = (double)result->updates, ticks = result->ticks, clients = result->clients;
    double entities =
        params->wanderers + params->props + params->bullets + params->sleepers + params->bodies;
    double bytes = (double)totals->snapshot_bytes;
    double wire_bytes = bytes + DATAGRAM_OVERHEAD * (double)totals->snapshots;
    double hand_packed_bytes = (double)result->hand_packed_bits / 8;
    const figure figures[] = {
        { "ticks", ticks },
        { "clients", clients },
        { "clients_watched", result->watched },
        { "entities", (entities + params->clients) * params->sessions },
        { "updates", updates },
        { "bytes_per_update", per(bytes, updates) },
        { "wire_bytes_per_update", per(wire_bytes, updates) },
        { "hand_packed_bytes_per_update", per(hand_packed_bytes, updates) },
        { "bytes_over_hand_packed", per(bytes, hand_packed_bytes) },
        { "ns_per_update", per((double)result->replayed.replication_ns, updates) },
        { "ns_per_update_among_clients", per((double)totals->replication_ns, updates) },
        { "ms_per_tick", (double)result->replayed.replication_ns / 1e6 / ticks },
        { "median_ms_per_tick", histogram_percentile(&result->tick_ms, 50) },
        { "game_ms_per_tick", (double)result->replayed.game_ns / 1e6 / ticks },
        { "client_ns_per_update", per((double)result->client_ns, updates) },
        { "staleness_p99_ticks", histogram_percentile(staleness, 99) },
        { "stale_over_1_tick_percent", histogram_percent_over(staleness, 1) },
        { "longest_wait_seconds", staleness->max / params->tick_rate },
        { "position_error_p99", histogram_percentile(&found->error, 99) },
        { "position_error_near_p99", histogram_percentile(&found->near_error, 99) },
        { "position_error_far_p99", histogram_percentile(&found->far_error, 99) },
        { "position_error_max", found->error.max },
        { "snapshots_per_client_per_tick", (double)totals->snapshots / clients / ticks },
        { "down_bytes_per_client_per_tick", bytes / clients / ticks },
        { "wire_bytes_per_client_per_tick", wire_bytes / clients / ticks },
        { "up_bytes_per_client_per_tick", (double)totals->client_packet_bytes / clients / ticks },
        { "peak_bytes_per_second", result->peak_second_bytes },
        { "budget_bytes_per_second", params->bytes_per_second },
        { "server_bytes", result->server_bytes },
        { "server_bytes_per_entity", result->empty_server_bytes / entities / params->sessions },
        { "server_bytes_per_client",
          (result->server_bytes - result->empty_server_bytes) / clients },
        { "mirror_bytes_per_client", result->client_bytes / clients },
        { "server_allocations_per_tick", (double)totals->server_allocations / ticks },
        { "client_allocations_per_tick", (double)totals->client_allocations / clients / ticks },
        { "complete_percent", per(100 * (double)found->complete_mirrors, (double)found->mirrors) },
        { "verified", (double)found->verified },
        { "mismatches", (double)found->mismatches },
        { 0 },
    };
    return figures_print(figures, given->json, problem);
}

static bool run(const command *given, error *problem)
{
    trial_result result;
    bool passed =
        trial_run(&given->plan, &result, problem) && print_result(given, &result, problem);
    if (passed && result.found.mismatches)
        passed = error_fail(problem, "%" PRIu64 " mismatches, the first %s",
                            result.found.mismatches, result.found.first_mismatch.text);
    else if (passed && result.found.verified == 0)
        passed = error_fail(problem, "no mirror could be compared with the truth");
    trial_result_free(&result);
    return passed;
}

bool replication_benchmark(int argc, char **argv, error *problem)
{
    command given = { 0 };
    read_command(&given, argc, argv);

    workers *pool = given.workers > 1 ? workers_create(given.workers, problem) : NULL;
    if (pool)
        given.plan.executor = workers_executor(pool);
    bool passed = (pool || given.workers == 1) && run(&given, problem);
    workers_destroy(pool);
    return passed;
}
