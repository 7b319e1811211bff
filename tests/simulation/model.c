#include "tests/simulation/model.h"

#include "tests/simulation/draw.h"

#include <math.h>
#include <string.h>

static const entity_state not_spawned;

static void *allocate(model *self, size_t size)
{
    void *created = zeroed(size);
    must(array_push(&self->allocations, created));
    return created;
}

void model_free(model *self)
{
    for (uint32_t i = 0; i < self->allocations.count; i++)
        free(self->allocations.items[i]);
    array_free(&self->allocations);
    for (uint32_t i = 0; i < self->viewer_count; i++)
        array_free(&self->viewers[i].by_tick);
    map_free(&self->index_by_id);
}

model_entity *model_add(model *self, tw_entity id)
{
    must(self->count < MAX_ENTITIES && map_put(&self->index_by_id, id, self->count));
    model_entity *added = &self->entities[self->count++];
    *added = (model_entity){ .id = id, .now = allocate(self, sizeof(entity_state)) };
    *added->now = (entity_state){ .older = &not_spawned, .tick = self->tick, .alive = true };
    return added;
}

model_entity *model_find(model *self, tw_entity id)
{
    uint32_t index = id ? map_get(&self->index_by_id, id) : MAP_ABSENT;
    return index == MAP_ABSENT ? NULL : &self->entities[index];
}

entity_state *model_edit(model *self, model_entity *entity)
{
    if (entity->now->tick != self->tick) {
        entity_state *created = allocate(self, sizeof *created);
        *created = *entity->now;
        created->older = entity->now;
        created->tick = self->tick;
        entity->now = created;
    }
    return entity->now;
}

void *model_edit_values(model *self, model_entity *entity, uint32_t number)
{
    entity_state *now = model_edit(self, entity);
    size_t size = self->schema->all[number]->size;
    const void *before = now->values[number];
    if (!before)
        entity->given[number] = allocate(self, size);
    if (!before || before == now->older->values[number]) {
        now->values[number] = allocate(self, size);
        if (before)
            memcpy(now->values[number], before, size);
    }
    return now->values[number];
}

const entity_state *model_state_at(const model_entity *entity, uint64_t tick)
{
    const entity_state *at = entity->now;
    while (at->tick > tick)
        at = at->older;
    return at;
}

relevancy model_relevancy(const model *self, const model_viewer *viewer, const model_entity *entity,
                          uint64_t tick)
{
    return tick < viewer->by_tick.count ? viewer->by_tick.items[tick].of[entity - self->entities]
                                        : INVISIBLE;
}

/* Finds the position of its topmost ancestor that has one, if any does. */
static bool find_anchor(const model *self, const model_entity *entity, double position[3])
{
    const model_component *positioning = self->schema->position;
    const void *found = NULL;
    for (; positioning && entity; entity = entity->now->parent)
        if (entity->now->values[positioning - self->schema->components])
            found = entity->given[positioning - self->schema->components];
    for (uint32_t i = 0; found && i < 3; i++)
        position[i] = i < positioning->leaves.count
                          ? model_leaf_real(&positioning->leaves.items[i], found)
                          : 0;
    return found;
}

static void move_centre(model *self, model_viewer *viewer)
{
    const model_component *positioning = self->schema->position;
    const model_entity *focus =
        viewer->view.focus ? model_find(self, viewer->view.focus) : viewer->player;
    double at[3] = { viewer->view.x, viewer->view.y,
                     positioning && positioning->leaves.count == 3 ? viewer->view.z : 0 };
    bool placed = (focus->now->alive && find_anchor(self, focus, at)) || !viewer->view.focus;
    if (!viewer->served)
        memset(viewer->centre, 0, sizeof viewer->centre);
    if (placed && isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2]))
        memcpy(viewer->centre, at, sizeof at);
}

static bool has_something_for(const model *self, const model_entity *entity, tw_entity player)
{
    for (uint32_t i = 0; i < self->schema->count; i++)
        if (entity->now->values[i] &&
            reaches(self->schema->all[i]->sync, entity->now->owner == player))
            return true;
    return false;
}

static bool admits(const visibility_rules *rules, const model_viewer *viewer)
{
    return (!rules->by_player || rules->player == viewer->player->id) &&
           (!rules->by_teams || (rules->teams & viewer->view.teams)) &&
           (!rules->by_room || rules->room == viewer->view.room);
}

static relevancy relevancy_of(const model *self, const model_viewer *viewer,
                              const model_entity *entity)
{
    if (!entity->now->alive || !has_something_for(self, entity, viewer->player->id))
        return INVISIBLE;
    double radius = viewer->view.radius > 0 ? viewer->view.radius : self->options.view_radius;
    bool owned = false;
    bool anywhere = isinf(radius);
    for (const model_entity *at = entity; at; at = at->now->parent) {
        owned |= at->now->owner == viewer->player->id;
        anywhere |= at->rules.scope == TW_ALWAYS;
        if (at->rules.scope == TW_HIDDEN || (!owned && !admits(&at->rules, viewer)))
            return INVISIBLE;
    }

    double at[3];
    if (owned || anywhere || !find_anchor(self, entity, at))
        return VISIBLE;
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += (at[i] - viewer->centre[i]) * (at[i] - viewer->centre[i]);
    double beyond = sqrt(squares) - radius;
    return beyond <= 0 ? VISIBLE : beyond <= self->options.cell_size / 4 ? IN_MARGIN : INVISIBLE;
}

void model_end_tick(model *self)
{
    for (model_viewer *viewer = self->viewers; viewer < self->viewers + self->viewer_count;
         viewer++) {
        if (!viewer->player || !viewer->player->now->alive)
            continue;
        move_centre(self, viewer);
        must(array_extend(&viewer->by_tick, self->tick + 1));
        for (uint32_t i = 0; i < self->count; i++)
            viewer->by_tick.items[self->tick].of[i] =
                (uint8_t)relevancy_of(self, viewer, &self->entities[i]);
    }
    self->tick++;
}
