/* A run over time, in a fixed amount of memory: the longer it is, the coarser. */
#ifndef TOOLS_BOT_TIMELINE_H
#define TOOLS_BOT_TIMELINE_H

#include "tools/bot/tally.h"

#include <stdint.h>

enum { TIMELINE_CAPACITY = 400 };

typedef struct moment {
    double seconds; /* since the first client began to join */
    uint32_t playing;
    double round_trip_p50_ms, round_trip_p99_ms; /* NAN if no client knows its own */
    tally total;                                 /* of all clients, from the start */
} moment;

/* The zero timeline is empty. */
typedef struct timeline {
    moment moments[TIMELINE_CAPACITY];
    uint32_t count;
    uint32_t halvings;
    uint64_t offered;
} timeline;

/* To be called at a steady rate. */
void timeline_offer(timeline *self, const moment *now);

#endif
