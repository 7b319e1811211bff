/* Runs the player's own entities ahead of the server. Each is a puppet, with the states that the
 * program's steps gave it on recent ticks. When the server's state for one of those ticks differs,
 * the puppet goes back to it and its steps are run again. */
#ifndef CLIENT_LIB_CORE_PREDICTOR_H
#define CLIENT_LIB_CORE_PREDICTOR_H

#include "client_lib/core/mirror.h"
#include "client_lib/core/stage.h"
#include "protocol/codec/blend.h"

enum { PREDICTOR_MAX_PUPPETS = 256 };

/* A predicted component that the client has bound, and its place in a state. */
typedef struct limb {
    const column *values;
    uint32_t offset;
    uint32_t first_error;
} limb;

typedef struct puppet {
    tw_entity entity;
    uint64_t oldest, newest; /* the ticks that have states */
    uint64_t confirmed;      /* the last tick for which the mirror is known to be right about it */
    uint64_t checked;        /* the last that was compared */
    uint64_t replay_until;   /* zero unless it went back */
    bool smooths;            /* the end of that replay, which it does not after a jump */
    uint64_t limbs;          /* a bit for each that it has */
    uint8_t teleports;
    char *states; /* by tick, wrapped; then one for what was drawn before it went back */

    blend_delta *errors; /* for each leaf, from the truth to what is drawn */
    double error_share;  /* of those that is left */
} puppet;

/* The zero value predicts nothing. */
typedef struct predictor {
    ARRAY(limb) limbs;
    uint32_t state_size, leaf_count, capacity;
    ARRAY(puppet) puppets;
    ARRAY(char) truth; /* room for one state */
    uint64_t predicted, corrections;
} predictor;

/* Keeps states for `capacity` ticks, in the server's layouts if `by_name`. False when memory runs
 * out. */
bool predictor_init(predictor *self, const stage *shown, uint32_t capacity, bool by_name);
void predictor_free(predictor *self);

/* Forgets every puppet. */
void predictor_clear(predictor *self);

/* For news of an entity on the mirror's tick. False when memory runs out. */
bool predictor_hear(predictor *self, const mirror *held, tw_entity entity, const version *state);

/* Nothing of the mirror's tick is missing. */
void predictor_confirm_all(predictor *self, const mirror *held);

/* Once a poll, `elapsed` seconds after the last. */
void predictor_check(predictor *self, const mirror *held, double elapsed);

/* Gives the puppet that is furthest behind `until` a state for its next tick, a copy of the last.
 * NULL if none is behind. */
const puppet *predictor_step(predictor *self, uint64_t until, bool *replay);

/* The newest state of a predicted component, or NULL. */
void *predictor_value(const predictor *self, tw_entity entity, const column *values);

/* If the component is predicted for this entity, writes it as it is to be drawn at `time`. */
bool predictor_draw(const predictor *self, tw_entity entity, const column *values, double time,
                    void *value);

#endif
