/* Runs the player's own entities ahead of the server. It keeps the states that the program's steps
 * gave each of them on recent ticks. When the server's state for one of those ticks differs, the
 * entity rolls back to the server's state, and the later steps are replayed. */
#ifndef CLIENT_LIB_CORE_PREDICTOR_H
#define CLIENT_LIB_CORE_PREDICTOR_H

#include "client_lib/core/column.h"
#include "client_lib/core/mirror.h"
#include "protocol/codec/blend.h"

enum { PREDICTOR_MAX_ENTITIES = 256 };

/* A state holds the struct of every predicted component, one after another. */
typedef struct predicted_component {
    column *values;
    uint32_t offset;      /* in a state */
    uint32_t first_error; /* in an entity's `errors` */
} predicted_component;

typedef struct predicted_entity {
    tw_entity entity;
    uint64_t oldest, newest; /* the ticks that have states */
    uint64_t confirmed;      /* the last tick on which its version in the mirror is known to hold */
    uint64_t checked;        /* the last tick that was compared with the prediction */
    uint64_t replay_until;   /* zero unless it has rolled back */
    bool is_local;           /* the server does not have it, so it is never compared */
    bool smooths;            /* the correction is blended in; false after a jump */
    uint64_t component_mask; /* a bit for each predicted component that it has */
    uint8_t teleports;
    char *states; /* by tick, wrapped; then the newest state from before the rollback */

    blend_delta *errors; /* for each leaf, from the corrected value to the drawn one */
    double error_weight; /* of `errors`; it decays from 1 to 0 */
} predicted_entity;

/* The zero value predicts nothing. */
typedef struct predictor {
    ARRAY(predicted_component) components;
    uint32_t state_size, leaf_count, capacity;
    ARRAY(predicted_entity) entities;
    ARRAY(char) server_state; /* scratch for the comparison */
    uint64_t corrections;
} predictor;

/* Keeps `capacity` ticks of states, in the structs of that side. False when memory runs out. */
bool predictor_init(predictor *self, const column_set *columns, enum column_side side,
                    uint32_t capacity);
void predictor_free(predictor *self);

/* Removes every entity. */
void predictor_clear(predictor *self);

/* NULL unless the entity is predicted. */
predicted_entity *predictor_find(const predictor *self, tw_entity entity);

/* For each record that the mirror applies. False when memory runs out. */
bool predictor_update(predictor *self, const mirror *source, const record *applied);

/* Starts to predict a local entity from this version, if there is room and it has a predicted
 * component. False when memory runs out. */
bool predictor_add_local(predictor *self, const mirror *source, tw_entity entity,
                         const version *first);
void predictor_remove(predictor *self, tw_entity entity);

/* Compares predictions with the mirror once a poll, `elapsed` seconds after the last. With
 * `all_confirmed`, entities without a record on the mirror's tick are known to be unchanged. */
void predictor_reconcile(predictor *self, const mirror *source, bool all_confirmed, double elapsed);

/* Gives the entity that is furthest behind `until` a state for its next tick, copied from the last.
 * NULL if none is behind. */
const predicted_entity *predictor_step(predictor *self, uint64_t until);

/* The newest state of a predicted component, or NULL. */
void *predictor_value(const predictor *self, tw_entity entity, const column *values);

/* If `target` is not NULL and has the component, writes the value to draw at `time`. */
bool predictor_draw(const predictor *self, const predicted_entity *target, const column *values,
                    double time, void *value);

#endif
