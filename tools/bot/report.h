/* What a swarm of bots has found so far, summed up and judged. */
#ifndef TOOLS_BOT_REPORT_H
#define TOOLS_BOT_REPORT_H

#include "tools/bot/bot.h"

enum { REPORT_MAX_FAILURES = 16 };

/* How one figure varies between the clients that measured it. All zero if none did. */
typedef struct spread {
    uint32_t count;
    double mean, min, p50, p90, p99, max;
} spread;

typedef struct failure {
    error reason;
    uint32_t clients;
} failure;

typedef struct report {
    char game[TW_MAX_NAME + 1]; /* empty, and the rate zero, until a client is in */
    uint32_t tick_rate;
    uint32_t clients;
    uint32_t connected; /* at some time */
    uint32_t in_state[BOT_STATES];
    uint64_t rejoins, resumes, events_sent;
    tally total; /* of all clients, from the start */
    spread figures[FIGURES];
    uint64_t verified, mismatches;
    error mismatch; /* one of them */
    failure failures[REPORT_MAX_FAILURES];
    uint32_t failure_count;

    /* About the run and this process. The swarm fills these. */
    bool verifying;
    double seconds;      /* of play, after the ramp */
    double cpu_percent;  /* of one core */
    double busy_percent; /* the time in which the loop was not waiting */
    double bytes_per_client;
} report;

typedef struct figure_name {
    const char *key, *label;
    int decimals;
} figure_name;

extern const figure_name figure_names[FIGURES];

/* Sorts `values`. */
spread spread_of(double *values, uint32_t count);

/* `scratch` has room for FIGURES numbers for each bot. */
void report_gather(report *self, const bot *bots, uint32_t count, double now_seconds,
                   double *scratch);

/* Reasons that are equal share a row, and so do all past the last row. */
void report_add_failure(report *self, const char *reason);

bool report_is_bottleneck(const report *self);
bool report_passed(const report *self);

#endif
