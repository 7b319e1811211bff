#include "tests/simulation/editor.h"

#include "tests/simulation/draw.h"

#include <string.h>

static void on_player_added(const tw_notice *notice)
{
    world_editor *self = notice->context;
    const tw_player *joined = notice->value;
    model_entity *player = model_add(self->truth, notice->entity);
    player->now->owner = player->id;
    self->truth->viewers[strtoul(joined->name, NULL, 10)].player = player;
}

static void end_tick(tw_chunk *chunk)
{
    model_end_tick(chunk->context);
}

void editor_open(world_editor *self)
{
    self->truth->tick = tw_world_tick(self->world) + 1;
    must(tw_observe(self->world, .component = &tw_player_component, .on_add = on_player_added,
                    .context = self));
    must(tw_system_add(self->world, end_tick, .context = self->truth));
}

model_entity *editor_spawn(world_editor *self)
{
    return model_add(self->truth, tw_entity_spawn(self->world, NULL));
}

/* The world despawns the children. It would also despawn what a player owns, but in the order of
 * its tables. That order depends on secrets, and later ids would reveal it. */
static void mark_despawned(world_editor *self, model_entity *entity)
{
    model *truth = self->truth;
    model_edit(truth, entity)->alive = false;
    for (model_entity *each = truth->entities; each < truth->entities + truth->count; each++) {
        if (!each->now->alive)
            continue;
        if (each->now->parent == entity && is_player(each))
            editor_set_parent(self, each, NULL);
        else if (each->now->parent == entity)
            mark_despawned(self, each);
        else if (each->now->owner == entity->id)
            editor_despawn(self, each);
    }
}

void editor_despawn(world_editor *self, model_entity *entity)
{
    if (is_player(entity)) /* It may own its parent. */
        editor_set_parent(self, entity, NULL);
    mark_despawned(self, entity);
    must(tw_despawn(self->world, entity->id));
}

void editor_add(world_editor *self, model_entity *entity, uint32_t number)
{
    if (entity->now->values[number])
        return;
    const model_component *added = &self->truth->schema->components[number];
    model_edit_values(self->truth, entity, number);
    for (uint32_t i = 0; i < added->leaves.count; i++)
        editor_update_leaf(self, entity, number, &added->leaves.items[i]);
    must(tw_component_add(self->world, entity->id, added->description));
}

void editor_remove(world_editor *self, model_entity *entity, uint32_t number)
{
    model_edit(self->truth, entity)->values[number] = NULL;
    must(tw_component_remove(self->world, entity->id, self->truth->schema->all[number]));
}

void editor_update_leaf(world_editor *self, model_entity *entity, uint32_t number,
                        const model_leaf *changed)
{
    void *expected = model_edit_values(self->truth, entity, number);
    model_leaf_sanitise(changed, entity->given[number], expected);
}

void editor_write(world_editor *self, model_entity *entity, uint32_t number, uint64_t *rng)
{
    const tw_component *component = self->truth->schema->all[number];
    if (component->size == 0)
        return;
    if (one_in(rng, 16))
        self->unwritten |= 1U << number;
    else if (one_in(rng, 2))
        must(tw_component_set(self->world, entity->id, component, entity->given[number]));
    else
        memcpy(tw_component_get_mut(self->world, entity->id, component), entity->given[number],
               component->size);
}

typedef struct flush_job {
    model *truth;
    uint32_t number;
} flush_job;

static void write_chunk(tw_chunk *chunk)
{
    const flush_job *job = chunk->context;
    const tw_component *component = job->truth->schema->all[job->number];
    char *values = tw_chunk_write(chunk, component);
    for (uint32_t i = 0; i < chunk->count; i++, values += component->size)
        memcpy(values, model_find(job->truth, chunk->entities[i])->given[job->number],
               component->size);
}

void editor_flush(world_editor *self)
{
    for (uint32_t number = 0; self->unwritten; number++, self->unwritten >>= 1)
        if (self->unwritten & 1)
            must(tw_each(self->world, .run = write_chunk,
                         .context = &(flush_job){ self->truth, number },
                         .terms = TW_TERMS({ self->truth->schema->all[number], TW_TERM_WRITE })));
}

void editor_set_parent(world_editor *self, model_entity *entity, model_entity *parent)
{
    for (const model_entity *at = parent; at; at = at->now->parent)
        if (at == entity)
            return;
    model_edit(self->truth, entity)->parent = parent;
    must(parent ? tw_set_parent(self->world, entity->id, parent->id)
                : tw_pair_remove(self->world, entity->id, &tw_child_of, 0));
}

void editor_set_owner(world_editor *self, model_entity *entity, const model_entity *owner)
{
    model_edit(self->truth, entity)->owner = owner ? owner->id : 0;
    must(owner ? tw_set(self->world, entity->id, tw_owner, owner->id)
               : tw_remove(self->world, entity->id, tw_owner));
}

static void set_if(world_editor *self, const model_entity *entity, bool wanted,
                   const tw_component *component, const void *value)
{
    must(wanted ? tw_component_set(self->world, entity->id, component, value)
                : tw_component_remove(self->world, entity->id, component));
}

void editor_set_rules(world_editor *self, model_entity *entity, visibility_rules rules)
{
    entity->rules = rules;
    set_if(self, entity, rules.by_player, &tw_only_player_component,
           &(tw_only_player){ rules.player });
    set_if(self, entity, rules.by_teams, &tw_only_teams_component, &(tw_only_teams){ rules.teams });
    set_if(self, entity, rules.by_room, &tw_only_room_component, &(tw_only_room){ rules.room });
    set_if(self, entity, rules.scope != TW_NEARBY || rules.importance != 0,
           &tw_visibility_component,
           &(tw_visibility){ .scope = rules.scope, .importance = rules.importance });
}

void editor_set_view(world_editor *self, model_viewer *viewer, const tw_view *view)
{
    viewer->view = *view;
    must(tw_component_set(self->world, viewer->player->id, &tw_view_component, view));
}

void editor_teleport(world_editor *self, model_entity *entity)
{
    model_edit(self->truth, entity)->teleported_tick = self->truth->tick;
    must(tw_teleport(self->world, entity->id));
}
