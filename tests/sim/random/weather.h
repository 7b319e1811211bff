/* A bad network for one client: spells of loss, duplication and reordering, one-way outages, short
 * bursts and stalls. It stops short of the silence for which a client is rightly dropped. */
#ifndef TESTS_SIM_RANDOM_WEATHER_H
#define TESTS_SIM_RANDOM_WEATHER_H

#include "tests/sim/rig.h"

typedef struct weather {
    uint64_t dice;
    uint32_t tick_rate;
    uint32_t severity;     /* zero for a link that stays perfect */
    uint32_t spell_left;   /* ticks */
    uint32_t silence_left; /* likewise, for the whole run */
} weather;

weather weather_make(uint64_t seed, uint32_t tick_rate);
link_conditions weather_draw_link(weather *self);

/* Once a tick. */
void weather_blow(weather *self, rig_client *client);

/* Leaves a perfect link. */
void weather_clear(rig_client *client);

#endif
