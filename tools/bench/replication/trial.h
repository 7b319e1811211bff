/* One run of the replication benchmark: the real session and client core, over simulated links, on
 * a virtual clock. The seed determines everything except times and memory. */
#ifndef TOOLS_BENCH_REPLICATION_TRIAL_H
#define TOOLS_BENCH_REPLICATION_TRIAL_H

#include "tools/bench/replication/trial_session.h"

/* The game of tools/bench/scenes, linked in twice. */
extern const tw_game scenes_linear, scenes_stepped;

enum { TRIAL_MAX_ROUND_TRIP_MS = 200 }; /* the model keeps the truth for that long */

/* Zero stands for the default, except for the loss and the round trips. */
typedef struct trial_plan {
    const char *scene_name;
    double scale;
    uint64_t seed;
    double loss_percent;
    double min_round_trip_ms, max_round_trip_ms; /* each client gets one of its own */
    uint32_t sessions;
    uint32_t ticks;   /* that are measured */
    uint32_t watched; /* clients whose mirrors are audited */
    bool stepped;     /* without TW_LINEAR */
    bool old_clients; /* they offer no wire feature, like those of version 1.0 */
    const struct executor *executor;
} trial_plan;

typedef struct trial_result {
    scene params;
    uint32_t ticks, clients, watched;
    uint64_t updates;
    uint64_t hand_packed_bits; /* if the scene has bodies */
    tally totals;
    tally replayed; /* of the replay, which runs no clients */
    uint64_t client_ns;
    histogram tick_ms; /* replication time in the replay */
    audit_results found;
    uint32_t peak_second_bytes;
    double empty_server_bytes, server_bytes, client_bytes;
} trial_result;

/* Free the result even after a failure. A mismatch is a finding, not a failure. */
bool trial_run(const trial_plan *plan, trial_result *result, error *problem);
void trial_result_free(trial_result *result);

#endif
