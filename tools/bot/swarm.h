/* A load test from start to end: bots join at a steady rate, and once each is in or has failed,
 * they play for the duration. A search for the capacity then adds more, and does so again. SIGINT
 * and SIGTERM end it early. */
#ifndef TOOLS_BOT_SWARM_H
#define TOOLS_BOT_SWARM_H

#include "common/tickets/secret.h"
#include "tools/bot/outcome.h"

typedef struct swarm_plan {
    tw_client_options client; /* each bot gets a name, session, latency and seed of its own */
    ticket_secret secret;     /* unless it is empty, each login gets a ticket of its own too */
    const char *audience;
    chatter events;

    uint32_t clients;
    uint32_t step; /* clients to add at a time; zero for all at once */
    uint32_t sessions;
    double joins_per_second;
    double churn_per_second;
    double duration_seconds;
    double min_latency_ms, max_latency_ms;
    double limits[THRESHOLD_KINDS]; /* NAN where there is none */
    bool show_progress;
} swarm_plan;

/* False if the test could not be run. Either way the outcome, zero at first, needs freeing. */
bool swarm_run(const swarm_plan *plan, outcome *result, error *problem);

#endif
