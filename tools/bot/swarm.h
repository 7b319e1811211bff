/* A load test from start to end: bots join at a steady rate, and once each is in or has failed,
 * they play for the duration. SIGINT and SIGTERM end it early. */
#ifndef TOOLS_BOT_SWARM_H
#define TOOLS_BOT_SWARM_H

#include "tools/bot/report.h"

typedef struct swarm_plan {
    tw_client_options client; /* each bot gets a name, session, latency and seed of its own */
    uint32_t clients;
    uint32_t sessions;
    double joins_per_second;
    double duration_seconds;
    double min_latency_ms, max_latency_ms;
    bool show_progress;
} swarm_plan;

/* False if the test could not be run at all. */
bool swarm_run(const swarm_plan *plan, report *result, error *problem);

#endif
