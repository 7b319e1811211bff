/* Predicted spawns. A stand-in is an entity that only this client has. It is predicted and drawn
 * until the render state reaches the server's entity with the same key, which then glides on from
 * where the stand-in was. */
#ifndef CLIENT_LIB_CORE_STAND_INS_H
#define CLIENT_LIB_CORE_STAND_INS_H

#include "client_lib/core/glide.h"

typedef struct stand_in {
    tw_entity entity;
    uint32_t key;
    uint64_t tick;   /* of the spawn */
    version *unseen; /* its values, until the next poll gives them to the render state */

    tw_entity match;     /* the server's entity, once it is in the mirror */
    uint64_t match_tick; /* when it arrived */
} stand_in;

/* Initialise the first four members, and zero the rest. */
typedef struct stand_ins {
    const mirror *source;
    render_state *render;
    predictor *predictions;
    glide_set *glides;

    ARRAY(stand_in) all;
    uint32_t count; /* ever made */

    /* The server's tw_spawn_key, while there are stand-ins. */
    const column *keys;
    const tw_field *player_field, *key_field;
} stand_ins;

void stand_ins_free(stand_ins *self);

/* Returns the stand-in for the key, which is new unless there is one already, or else zero. */
tw_entity stand_ins_add(stand_ins *self, uint32_t key, uint64_t tick, const tw_part *parts,
                        error *problem);

/* For each record that the mirror applies. */
void stand_ins_match(stand_ins *self, tw_entity player, const record *applied);

/* The next three return false when memory runs out. */

/* Shows those that were added since the last poll. */
bool stand_ins_show(stand_ins *self);

/* After the render state has advanced. Confirms those whose match it has reached, and withdraws
 * those from before `missed_tick` that have none. */
bool stand_ins_settle(stand_ins *self, uint64_t missed_tick);

bool stand_ins_withdraw_all(stand_ins *self);

#endif
