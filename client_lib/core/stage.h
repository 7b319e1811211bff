/* The entities as the program sees them. What the mirror receives comes here as cues, which take
 * effect at once or, for a stage that is delayed, when its time reaches their tick. Playing a cue
 * updates the columns and queues the changes. */
#ifndef CLIENT_LIB_CORE_STAGE_H
#define CLIENT_LIB_CORE_STAGE_H

#include "client_lib/core/column.h"
#include "common/base/map.h"
#include "protocol/codec/version.h"

#include <math.h>

typedef struct cue {
    struct cue *next, *next_of_actor;
    tw_entity entity;
    version *state; /* NULL for an exit */
    uint64_t tick;
    double from;   /* the time at which values start to move towards it */
    uint32_t exit; /* TW_DESPAWNED or TW_LEFT_VIEW */
} cue;

typedef struct actor {
    version *shown; /* NULL while it waits for its entrance */
    cue *first_cue, *last_cue;
    double vouched_until; /* past this time, `shown` stands still */
    uint32_t place;       /* in `ids` */
} actor;

/* A component can be read as the server describes it, and as the client's options do. */
typedef struct column_pair {
    column described, bound;
} column_pair;

/* Only the first two are set beforehand. */
typedef struct stage {
    const catalog *components;
    pool *blocks;

    ARRAY(column_pair) columns; /* by component number */
    hash_map column_places; /* from a description's address: twice the number, plus 1 if bound */
    ARRAY(char) towards;    /* room for any column's value */

    ARRAY(actor) actors;
    ARRAY(uint32_t) spare_actors;
    hash_map actor_numbers; /* by id */
    ARRAY(tw_entity) ids;   /* of those that are shown */

    bool delayed;
    double time;
    cue *first_cue, *last_cue;
    ARRAY(tw_change) changes;
    ARRAY(void *) keepsakes; /* the values of the removed components in `changes` */
    uint32_t quiet_polls;    /* in a row, that used little of the room for changes */
} stage;

void stage_free(stage *self);

/* At the start of a poll. */
void stage_drop_changes(stage *self);

/* Each of these is false when memory runs out. */

/* Takes a share of the version. Its `from` is the last tick on which the entity is known to have
 * been as before. */
bool stage_cue(stage *self, cue given);

/* Moves the time on, and plays the cues that are due. */
bool stage_advance(stage *self, double time);
bool stage_play_all(stage *self);

/* After a break in the news, what is shown moves on no later than this, until its next cue. */
void stage_doubt(stage *self, double time);

/* Fetches a small stage from memory ahead of a tick's cues. */
void stage_expect(const stage *self);

/* NULL if the entity is not shown. */
const actor *stage_find(const stage *self, tw_entity entity);

/* The ticks for which the actor's version has been moving by this time. */
static inline double actor_elapsed(const actor *self, const version *shown, double time)
{
    return fmin(time, self->vouched_until) - (double)shown->tick;
}

/* The columns, in stage_columns.c. */

/* Once the catalog is filled, and while nothing is shown. */
bool stage_describe_columns(stage *self, error *problem);
bool stage_bind(stage *self, const tw_component *held, error *problem);
void stage_free_columns(stage *self);

/* The column for a description, which may be out of use. */
column *stage_find_column(stage *self, const tw_component *component, error *problem);

/* The same in use: it is filled when first asked for, and kept up from then on. */
column *stage_column(stage *self, const tw_component *component, error *problem);

/* Brings a row up to the stage's time, and returns its value. */
void *stage_refresh(stage *self, column *values, uint32_t row);

#endif
