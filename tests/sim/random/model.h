/* The plain model: what each entity was on every tick, and who was allowed to see it, by brute
 * force. It never reads the world. */
#ifndef TESTS_SIM_RANDOM_MODEL_H
#define TESTS_SIM_RANDOM_MODEL_H

#include "common/base/map.h"
#include "tests/sim/random/schema.h"

#include <tickwire/game.h>

enum { MAX_ACTORS = 80, MAX_VIEWERS = 3 };

/* An entity from one tick on. Values that did not change are shared with the older state. */
typedef struct moment {
    const struct moment *older;
    uint64_t tick;
    bool alive;
    struct actor *parent;
    tw_entity owner;
    uint64_t teleported_tick;
    void *values[MAX_KINDS]; /* as clients should get them; NULL for a component that it lacks */
} moment;

/* Who may see an entity. Each of the first three values counts only if its flag is set. */
typedef struct sight_rules {
    bool by_player, by_teams, by_room;
    tw_entity player;
    uint64_t teams;
    uint32_t room;
    uint32_t scope;
    float importance;
} sight_rules;

/* An entity, living or not. */
typedef struct actor {
    tw_entity id;
    moment *now;
    void *given[MAX_KINDS]; /* as the game wrote them */
    sight_rules rules;
} actor;

typedef enum sight { UNSEEN, IN_MARGIN, SEEN } sight;

typedef struct sights {
    uint8_t of[MAX_ACTORS];
} sights;

typedef struct viewer {
    actor *player; /* NULL until it joins */
    tw_view view;
    bool served; /* it has been sent a snapshot; until then its view has no past */
    double centre[3];
    ARRAY(sights) by_tick;
} viewer;

typedef struct model {
    const random_schema *schema;
    tw_session_options options;
    uint64_t tick; /* the one that is being made */
    actor actors[MAX_ACTORS];
    uint32_t count;
    hash_map places; /* by id */
    viewer viewers[MAX_VIEWERS];
    ARRAY(void *) allocations;
} model;

/* Only `schema` and `options` are set beforehand. */
void model_free(model *self);

actor *model_add(model *self, tw_entity id);

/* NULL if there never was such an entity. */
actor *model_find(model *self, tw_entity id);

/* The actor's state of this tick, and one of its components there, which is added if need be. */
moment *model_edit(model *self, actor *who);
void *model_edit_values(model *self, actor *who, uint32_t number);

/* Works out who sees what, and goes on to the next tick. */
void model_end_tick(model *self);

const moment *model_moment(const actor *who, uint64_t tick);
sight model_sight(const model *self, const viewer *eye, const actor *who, uint64_t tick);

#endif
