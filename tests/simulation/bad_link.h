/* A bad network for one client: periods of loss, duplication and reordering, one-way outages, short
 * bursts and stalls. The total silence is too short for the server to drop the client. */
#ifndef TESTS_SIMULATION_BAD_LINK_H
#define TESTS_SIMULATION_BAD_LINK_H

#include "tests/sim/rig.h"

typedef struct bad_link {
    uint64_t rng;
    uint32_t tick_rate;
    uint32_t severity;     /* zero for a link that stays perfect */
    uint32_t period_left;  /* ticks until the conditions change */
    uint32_t silence_left; /* ticks of outage or stall that the run may still have */
} bad_link;

bad_link bad_link_make(uint64_t seed, uint32_t tick_rate);
link_conditions bad_link_draw_conditions(bad_link *self);

/* Call once in each tick. */
void bad_link_step(bad_link *self, rig_client *client);

/* Makes the link perfect. */
void bad_link_clear(rig_client *client);

#endif
