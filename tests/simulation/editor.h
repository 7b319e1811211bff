/* Makes each change twice: in the server's world, through the public API, and in the model. */
#ifndef TESTS_SIMULATION_EDITOR_H
#define TESTS_SIMULATION_EDITOR_H

#include "tests/simulation/model.h"

typedef struct world_editor {
    tw_world *world;
    model *truth;
    uint32_t unwritten; /* a bit for each component that editor_flush must write */
} world_editor;

/* Makes the model follow joining players and the end of each tick. A player's name is its viewer's
 * index. The editor must stay at its address afterwards. */
void editor_open(world_editor *self);

model_entity *editor_spawn(world_editor *self);

/* Also despawns its descendants, except players, and everything that a despawned player owns. */
void editor_despawn(world_editor *self, model_entity *entity);

/* Adds a component of zeros, unless it is there. */
void editor_add(world_editor *self, model_entity *entity, uint32_t number);
void editor_remove(world_editor *self, model_entity *entity, uint32_t number);

/* After changing leaves in `entity->given`, call the first for each leaf. The second then writes
 * the component through a randomly chosen API call. */
void editor_update_leaf(world_editor *self, model_entity *entity, uint32_t number,
                        const model_leaf *changed);
void editor_write(world_editor *self, model_entity *entity, uint32_t number, uint64_t *rng);

/* Writes whole chunks, as a system would, for the writes that editor_write postponed. */
void editor_flush(world_editor *self);

/* The parent and the owner may be NULL. A cycle is ignored. */
void editor_set_parent(world_editor *self, model_entity *entity, model_entity *parent);
void editor_set_owner(world_editor *self, model_entity *entity, const model_entity *owner);
void editor_set_rules(world_editor *self, model_entity *entity, visibility_rules rules);
void editor_set_view(world_editor *self, model_viewer *viewer, const tw_view *view);
void editor_teleport(world_editor *self, model_entity *entity);

static inline bool is_player(const model_entity *entity)
{
    return entity->now->owner == entity->id;
}

#endif
