/* What the player is doing, and what that came to on each recent tick. */
#ifndef CLIENT_LIB_CORE_INPUT_BUFFER_H
#define CLIENT_LIB_CORE_INPUT_BUFFER_H

#include "protocol/codec/input_history.h"

/* The zero value is for a game that is not known yet. */
typedef struct hands {
    const tw_component *bound; /* optional */
    layout bound_shape;
    ARRAY(char) value; /* room for the struct that a step is given */

    bool active;
    uint64_t current[CATALOG_MAX_INPUT_BYTES];      /* no byte takes more than a word */
    uint64_t pressed[CATALOG_MAX_INPUT_BYTES / 64]; /* a bit for each bool that was true, by word */
    double seen_time;                               /* that the player was looking at */

    input_history recent;
    uint64_t tick; /* the newest that was stamped, or would have been */
} hands;

bool hands_bind(hands *self, const catalog *components, const tw_component *held, error *problem);

/* After any binding. False when memory runs out. */
bool hands_prepare(hands *self, const catalog *components, uint32_t tick_rate);
void hands_free(hands *self);

/* False if the component is not the input. */
bool hands_set(hands *self, const catalog *components, const tw_component *component,
               const void *data, double seen_time);

/* Gives the current input to each tick up to `until`, and counts them. */
uint32_t hands_stamp(hands *self, uint64_t until);

/* The input as the server will have it on that tick, or NULL if the game takes none. */
const void *hands_recall(hands *self, const catalog *components, uint64_t tick);

#endif
