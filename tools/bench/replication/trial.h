/* One run of the replication benchmark: the real session and client core, over simulated links, on
 * a virtual clock. The seed determines everything except times and memory. */
#ifndef TOOLS_BENCH_REPLICATION_TRIAL_H
#define TOOLS_BENCH_REPLICATION_TRIAL_H

#include "tools/bench/replication/trial_session.h"

/* The game of tools/bench/scenes, linked in twice. */
extern const tw_game scenes_linear, scenes_stepped;

/* Zero stands for the default. */
typedef struct trial_plan {
    const char *scene_name;
    double scale;
    uint64_t seed;
    double loss_percent;
    uint32_t sessions;
    uint32_t ticks;   /* that are measured */
    uint32_t watched; /* clients whose mirrors are audited */
    bool stepped;     /* without TW_LINEAR */
    const struct executor *executor;
} trial_plan;

typedef struct trial_result {
    scene params;
    uint32_t ticks, clients, watched;
    uint64_t updates;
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
