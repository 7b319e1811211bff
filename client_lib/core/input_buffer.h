/* The player's current input, and the input that was assigned to each recent tick. */
#ifndef CLIENT_LIB_CORE_INPUT_BUFFER_H
#define CLIENT_LIB_CORE_INPUT_BUFFER_H

#include "client_lib/core/misfits.h"
#include "protocol/codec/input_history.h"

/* The value is zero until the game's schema is known. */
typedef struct input_buffer {
    const tw_component *bound; /* the struct in the client's options, or NULL */
    layout bound_layout;
    ARRAY(char) step_input; /* the struct that a prediction step is given */

    bool active;                                    /* the program has set an input */
    uint64_t current[CATALOG_MAX_INPUT_BYTES];      /* no byte takes more than a word */
    uint64_t pressed[CATALOG_MAX_INPUT_BYTES / 64]; /* a bit for each bool that was true, by word */
    double render_tick;                             /* on the screen when the input was set */

    input_history history;
    uint64_t tick;         /* the newest that was stamped; it advances even when not `active` */
    uint64_t steered_tick; /* the newest whose input was not all zeros */
} input_buffer;

/* Call after setting `bound` and its layout. False when memory runs out. */
bool input_buffer_init(input_buffer *self, const catalog *components, uint32_t tick_rate);
void input_buffer_free(input_buffer *self);

/* For a world with other ticks. The current input stays. False when memory runs out. */
bool input_buffer_restart(input_buffer *self, const catalog *components, uint32_t tick_rate);

/* False if the component is not the game's input. */
bool input_buffer_set(input_buffer *self, const catalog *components, const tw_component *component,
                      const void *data, double render_tick, misfit_log *misfits, error *problem);

/* Assigns the current input to each tick up to `until`, and returns the number of ticks. */
uint32_t input_buffer_stamp(input_buffer *self, uint64_t until);

/* The input as the server will have it on that tick, or NULL if the game takes none. */
const void *input_buffer_get(input_buffer *self, const catalog *components, uint64_t tick);

#endif
