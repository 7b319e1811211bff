/* The measurements of all bots so far, summed up. */
#ifndef TOOLS_BOT_REPORT_H
#define TOOLS_BOT_REPORT_H

#include "tools/bot/distribution.h"
#include "tools/bot/player/bot.h"

enum { REPORT_MAX_FAILURES = 16 };

/* A server keeps up while it reaches this fraction of the game's tick rate. */
#define MIN_TICK_RATE_RATIO 0.95

typedef struct failure {
    error reason;
    uint32_t clients;
} failure;

typedef struct report {
    char game[TW_MAX_NAME + 1]; /* this and tick_rate are unset until a client connects */
    uint32_t tick_rate;
    uint32_t clients;
    uint32_t connected; /* clients that connected at least once */
    uint32_t in_state[BOT_STATES];
    uint32_t resuming; /* of those that are playing */
    uint64_t rejoins, resumes, events_sent;
    counters total;                     /* of all clients, from the start */
    distribution metrics[METRIC_COUNT]; /* over the clients that measured each */
    uint64_t verified, mismatches;
    error mismatch; /* one of them */
    failure failures[REPORT_MAX_FAILURES];
    uint32_t failure_count;

    double longest_stall_seconds;    /* of any session */
    double lagging_ticks_per_second; /* of the slowest session, if `fell_behind` */
    bool fell_behind;

    bool verifying;

    /* About the run and this process. measurement.c fills these. */
    double seconds;      /* of play, after the ramp */
    double cpu_percent;  /* of one core */
    double busy_percent; /* of the thread that waited least */
    double bytes_per_client;
} report;

typedef struct metric_name {
    const char *key, *label;
    int decimals;
} metric_name;

extern const metric_name metric_names[METRIC_COUNT];

/* Replaces all but `verifying`, and the game's name and tick rate, which outlast the clients that
 * learned them. `scratch` must hold METRIC_COUNT numbers for each bot. */
void report_gather(report *self, const bot *bots, uint32_t count, double now_seconds,
                   double *scratch);

/* Counts the bots' states and failures again, and leaves their measurements as they were. */
void report_count_states(report *self, const bot *bots);

/* `noise_seconds` is how much the network may delay one tick more than another. */
void report_add_pace(report *self, const session_pace *pace, double noise_seconds);

/* Equal reasons share a row. The last row collects all reasons that do not fit. */
void report_add_failure(report *self, const char *text);

/* The clients that failed, were dropped, stalled, or had an error in the script. */
uint32_t report_lost(const report *self);

bool report_is_bottleneck(const report *self);
bool report_passed(const report *self);

#endif
