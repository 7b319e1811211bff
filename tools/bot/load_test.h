/* Runs a load test. Bots join at a steady rate and, once each has connected or failed, play for
 * the duration. A capacity search then adds more bots and repeats. SIGINT and SIGTERM end it
 * early. */
#ifndef TOOLS_BOT_LOAD_TEST_H
#define TOOLS_BOT_LOAD_TEST_H

#include "common/tickets/ticket.h"
#include "tools/bot/outcome.h"

typedef struct load_test_config {
    bot_target target;
    tw_client_options client; /* each bot varies its name, session, credentials, latency and seed */
    ticket_secret secret;     /* if not empty, each login gets its own ticket */
    const char *audience;
    event_rates events;
    const char *script_path; /* optional */

    bool light, rejoin;
    uint32_t threads; /* zero to choose for the clients and the machine */
    uint32_t clients;
    uint32_t step; /* clients to add at a time; zero for all at once */
    uint32_t sessions;
    double joins_per_second;
    double churn_per_second;
    double duration_seconds;
    double min_latency_ms, max_latency_ms;
    double limits[THRESHOLD_KINDS]; /* NAN where there is none */
    bool show_progress;
} load_test_config;

/* False if the test could not run. `result` must start zeroed, and be freed in either case. */
bool load_test_run(const load_test_config *config, outcome *result, error *problem);

#endif
