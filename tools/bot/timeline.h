/* Samples of a run over time, in fixed memory. When it is full, every second sample is dropped. */
#ifndef TOOLS_BOT_TIMELINE_H
#define TOOLS_BOT_TIMELINE_H

#include "tools/bot/player/counters.h"

#include <stdint.h>

enum { TIMELINE_CAPACITY = 400 };

typedef struct timeline_sample {
    double seconds; /* since the first client began to join */
    uint32_t playing;
    double round_trip_p50_ms, round_trip_p99_ms; /* NAN if no client has measured one */
    counters total;                              /* of all clients, from the start */
} timeline_sample;

/* A zeroed timeline is empty. */
typedef struct timeline {
    timeline_sample samples[TIMELINE_CAPACITY];
    uint32_t count;
    uint32_t halvings;
    uint64_t added;
} timeline;

/* Call it at a steady rate. */
void timeline_add(timeline *self, const timeline_sample *now);

#endif
