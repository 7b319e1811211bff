/* The entities as the program sees them. Each record that the mirror applies comes here as an
 * update. It is applied at once or, when interpolating, queued until the render time reaches its
 * tick. Applying an update adjusts the columns and adds to the program's list of changes. */
#ifndef CLIENT_LIB_CORE_RENDER_STATE_H
#define CLIENT_LIB_CORE_RENDER_STATE_H

#include "client_lib/core/column.h"
#include "client_lib/core/mirror.h"
#include "client_lib/core/misfits.h"

#include <math.h>

/* In the id of an entity that only this client has. No world is large enough to set it. */
#define RENDER_LOCAL_BIT 0x80000000U

typedef struct queued_update {
    struct queued_update *next, *next_of_entity;
    tw_entity entity;
    version *state; /* NULL for a removal */
    uint64_t tick;
    double blend_from;     /* the render time at which values start to move towards `state` */
    uint32_t removal_kind; /* the last change of its life, such as TW_DESPAWNED */
} queued_update;

typedef struct render_entity {
    version *state; /* NULL while its spawn is still queued */
    queued_update *first_update, *last_update;
    double extrapolate_until; /* past this render time, its values stand still */
    uint32_t id_index;        /* in `ids` */
} render_entity;

/* Initialise the first three members, and zero the rest. */
typedef struct render_state {
    const catalog *components;
    pool *blocks;
    misfit_log *misfits;
    column_set columns;

    ARRAY(render_entity) entities; /* by slot */
    ARRAY(uint32_t) free_slots;
    hash_map slots;       /* by entity id */
    ARRAY(tw_entity) ids; /* of the entities that have a state */

    bool interpolates;
    double time; /* the render time, in ticks */
    queued_update *first_update, *last_update;
    ARRAY(tw_change) changes;
    ARRAY(void *) change_data; /* the `data` that `changes` own, as of each TW_REMOVED */
    uint32_t small_polls;      /* in a row, that used little of the capacity of `changes` */
} render_state;

void render_state_free(render_state *self);
void render_state_clear_changes(render_state *self);

/* The next five return false when memory runs out. */

/* Shares the version. `blend_from` is the last tick on which the entity is known not to have
 * changed. */
bool render_state_update(render_state *self, queued_update update);

/* For a local entity: applies the update at once, and takes over its version. */
bool render_state_apply(render_state *self, queued_update update);

/* Gives the last change a copy of this as its `data`. */
bool render_state_attach(render_state *self, const void *data, size_t size);

/* Moves the render time forward, never back, and applies the updates that are due. */
bool render_state_advance(render_state *self, double time);

/* Removes the server's entities that the mirror lacks, as TW_LEFT_VIEW. */
bool render_state_remove_stale(render_state *self, const mirror *source);

/* After a lost connection: stops each entity's motion at `time`, until its next update. */
void render_state_limit_extrapolation(render_state *self, double time);

/* Prefetches the entities, if they are few, before a tick's updates. */
void render_state_prefetch(const render_state *self);

/* The version that the program sees, or NULL. */
const version *render_state_find(const render_state *self, tw_entity entity);

/* For how many ticks the entity's `state` has been moving by `time`. */
static inline double render_entity_age(const render_entity *self, const version *state, double time)
{
    return fmin(time, self->extrapolate_until) - (double)state->tick;
}

#endif
