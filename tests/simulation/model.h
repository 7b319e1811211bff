/* The model: each entity's state on every tick, and who was allowed to see it, computed by brute
 * force. It never reads the world. */
#ifndef TESTS_SIMULATION_MODEL_H
#define TESTS_SIMULATION_MODEL_H

#include "common/base/map.h"
#include "tests/simulation/schema.h"

#include <tickwire/game.h>

/* Most seeds have up to FEW_VIEWERS clients. A crowd has enough for two or three parallel jobs. */
enum { FEW_VIEWERS = 3, MAX_VIEWERS = 132 };
enum { MAX_NON_PLAYERS = 77, MAX_ENTITIES = MAX_NON_PLAYERS + MAX_VIEWERS };

/* An entity's state from one tick on. Unchanged values are shared with the older state. */
typedef struct entity_state {
    const struct entity_state *older;
    uint64_t tick;
    bool alive;
    struct model_entity *parent;
    tw_entity owner;
    uint64_t teleported_tick;
    void *
        values[MAX_COMPONENTS]; /* as clients should get them; NULL for a component that it lacks */
} entity_state;

/* Who may see an entity. Each of the first three values counts only if its flag is set. */
typedef struct visibility_rules {
    bool by_player, by_teams, by_room;
    tw_entity player;
    uint64_t teams;
    uint32_t room;
    uint32_t scope;
    float importance;
} visibility_rules;

/* An entity, living or not. */
typedef struct model_entity {
    tw_entity id;
    entity_state *now;
    void *given[MAX_COMPONENTS]; /* as the game wrote them */
    visibility_rules rules;
} model_entity;

typedef enum relevancy { INVISIBLE, IN_MARGIN, VISIBLE } relevancy;

typedef struct relevancy_row {
    uint8_t of[MAX_ENTITIES];
} relevancy_row;

typedef struct model_viewer {
    model_entity *player; /* NULL until it joins */
    tw_view view;
    bool served; /* the server has a view for it; until then there is no previous centre */
    double centre[3];
    ARRAY(relevancy_row) by_tick;
} model_viewer;

typedef struct model {
    const random_schema *schema;
    tw_session_options options;
    uint64_t tick; /* the tick in progress */
    model_entity entities[MAX_ENTITIES];
    uint32_t count;
    hash_map index_by_id; /* by id */
    model_viewer viewers[MAX_VIEWERS];
    uint32_t viewer_count; /* at least FEW_VIEWERS, though some may never join */
    ARRAY(void *) allocations;
} model;

/* The caller sets `schema`, `options` and `viewer_count`, and leaves the rest zero. */
void model_free(model *self);

model_entity *model_add(model *self, tw_entity id);

/* NULL if there never was such an entity. */
model_entity *model_find(model *self, tw_entity id);

/* Return this tick's state of the entity, and a component in it, which is added if missing. */
entity_state *model_edit(model *self, model_entity *entity);
void *model_edit_values(model *self, model_entity *entity, uint32_t number);

/* Computes who sees what, and advances to the next tick. */
void model_end_tick(model *self);

const entity_state *model_state_at(const model_entity *entity, uint64_t tick);
relevancy model_relevancy(const model *self, const model_viewer *viewer, const model_entity *entity,
                          uint64_t tick);

#endif
