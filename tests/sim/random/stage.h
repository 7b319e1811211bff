/* Makes each change twice: in the server's world, through the public API, and in the model. */
#ifndef TESTS_SIM_RANDOM_STAGE_H
#define TESTS_SIM_RANDOM_STAGE_H

#include "tests/sim/random/model.h"

typedef struct stage {
    tw_world *world;
    model *truth;
    uint32_t unwritten; /* a bit for each component that stage_flush is to write */
} stage;

/* Lets the model hear of players, whose names are their viewers' numbers, and of each tick's end.
 * The stage must not move afterwards. */
void stage_open(stage *self);

actor *stage_spawn(stage *self);

/* Players among its descendants are spared. A player takes along what it owns. */
void stage_despawn(stage *self, actor *who);

/* Adds a component of zeros, unless it is there. */
void stage_add(stage *self, actor *who, uint32_t number);
void stage_remove(stage *self, actor *who, uint32_t number);

/* After changing atoms in `who->given`: note each, then write the component by a random route. */
void stage_note(stage *self, actor *who, uint32_t number, const atom *changed);
void stage_write(stage *self, actor *who, uint32_t number, uint64_t *dice);

/* Writes whole chunks, as a system would, for the writes that took that route. */
void stage_flush(stage *self);

/* The parent and the owner may be NULL. A cycle is ignored. */
void stage_set_parent(stage *self, actor *who, actor *parent);
void stage_set_owner(stage *self, actor *who, const actor *owner);
void stage_set_rules(stage *self, actor *who, sight_rules rules);
void stage_set_view(stage *self, viewer *eye, const tw_view *view);
void stage_teleport(stage *self, actor *who);

static inline bool is_player(const actor *who)
{
    return who->now->owner == who->id;
}

#endif
