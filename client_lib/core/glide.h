/* Draws the predicted components. Prediction runs ahead of the server and the render state behind
 * it, so a value would jump whenever its entity starts or stops being predicted. Instead it glides:
 * it follows the new timeline, with an offset that starts at the size of the jump and fades. */
#ifndef CLIENT_LIB_CORE_GLIDE_H
#define CLIENT_LIB_CORE_GLIDE_H

#include "client_lib/core/predictor.h"
#include "client_lib/core/render_state.h"

/* An entity that is predicted, or is still gliding. */
typedef struct tracked_entity {
    tw_entity entity;
    struct glide *glides; /* one for each predicted component */
    char *states;         /* three of the predictor's, which hold the glides' values */
} tracked_entity;

/* Initialise the first two members, and zero the rest. */
typedef struct glide_set {
    const predictor *predictions;
    render_state *render;
    double predicted_time; /* in ticks, at which predictions are drawn */
    ARRAY(tracked_entity) entities;
} glide_set;

/* Ends every glide. Call it before the predictor's components change. */
void glides_clear(glide_set *self);

/* Notes what the program was last shown. Call it before a poll changes anything. */
void glides_begin_poll(glide_set *self);

/* Tracks the entity if the predictor has it. Call it for each record, after the predictor and
 * before the render state have seen that. False when memory runs out. */
bool glides_track(glide_set *self, tw_entity entity);

/* Lets `to` glide on from where `from` was drawn, unless it is tracked already. */
void glides_hand_over(glide_set *self, tw_entity from, tw_entity to);

/* Starts and ends glides, once both timelines have moved on by `elapsed` seconds. */
void glides_advance(glide_set *self, double elapsed, double tick_rate);

/* Writes the value to draw into the row, and returns it. */
void *glides_draw(const glide_set *self, column *values, uint32_t row);

#endif
