#include "tests/sim/random/stage.h"

#include "tests/sim/random/dice.h"

#include <string.h>

static void adopt_player(const tw_notice *notice)
{
    stage *self = notice->context;
    const tw_player *joined = notice->value;
    actor *player = model_add(self->truth, notice->entity);
    player->now->owner = player->id;
    self->truth->viewers[joined->name[0] - '0'].player = player;
}

static void end_tick(tw_chunk *chunk)
{
    model_end_tick(chunk->context);
}

void stage_open(stage *self)
{
    self->truth->tick = tw_world_tick(self->world) + 1;
    must(tw_observe(self->world, .component = &tw_player_component, .on_add = adopt_player,
                    .context = self));
    must(tw_system_add(self->world, end_tick, .context = self->truth));
}

actor *stage_spawn(stage *self)
{
    return model_add(self->truth, tw_entity_spawn(self->world, NULL));
}

/* Children go by themselves. What a player owns would too, but in the order of its tables, which
 * secrets change and later ids would show. */
static void bury(stage *self, actor *who)
{
    model *truth = self->truth;
    model_edit(truth, who)->alive = false;
    for (actor *each = truth->actors; each < truth->actors + truth->count; each++) {
        if (!each->now->alive)
            continue;
        if (each->now->parent == who && is_player(each))
            stage_set_parent(self, each, NULL);
        else if (each->now->parent == who)
            bury(self, each);
        else if (each->now->owner == who->id)
            stage_despawn(self, each);
    }
}

void stage_despawn(stage *self, actor *who)
{
    if (is_player(who)) /* It may own its parent. */
        stage_set_parent(self, who, NULL);
    bury(self, who);
    must(tw_despawn(self->world, who->id));
}

void stage_add(stage *self, actor *who, uint32_t number)
{
    if (who->now->values[number])
        return;
    const kind *added = &self->truth->schema->kinds[number];
    model_edit_values(self->truth, who, number);
    for (uint32_t i = 0; i < added->atoms.count; i++)
        stage_note(self, who, number, &added->atoms.items[i]);
    must(tw_component_add(self->world, who->id, added->description));
}

void stage_remove(stage *self, actor *who, uint32_t number)
{
    model_edit(self->truth, who)->values[number] = NULL;
    must(tw_component_remove(self->world, who->id, self->truth->schema->all[number]));
}

void stage_note(stage *self, actor *who, uint32_t number, const atom *changed)
{
    void *expected = model_edit_values(self->truth, who, number);
    atom_mend(changed, who->given[number], expected);
}

void stage_write(stage *self, actor *who, uint32_t number, uint64_t *dice)
{
    const tw_component *component = self->truth->schema->all[number];
    if (component->size == 0)
        return;
    if (one_in(dice, 16))
        self->unwritten |= 1U << number;
    else if (one_in(dice, 2))
        must(tw_component_set(self->world, who->id, component, who->given[number]));
    else
        memcpy(tw_component_get_mut(self->world, who->id, component), who->given[number],
               component->size);
}

typedef struct flushing {
    model *truth;
    uint32_t number;
} flushing;

static void write_chunk(tw_chunk *chunk)
{
    const flushing *job = chunk->context;
    const tw_component *component = job->truth->schema->all[job->number];
    char *values = tw_chunk_write(chunk, component);
    for (uint32_t i = 0; i < chunk->count; i++, values += component->size)
        memcpy(values, model_find(job->truth, chunk->entities[i])->given[job->number],
               component->size);
}

void stage_flush(stage *self)
{
    for (uint32_t number = 0; self->unwritten; number++, self->unwritten >>= 1)
        if (self->unwritten & 1)
            must(tw_each(self->world, .run = write_chunk,
                         .context = &(flushing){ self->truth, number },
                         .terms = TW_TERMS({ self->truth->schema->all[number], TW_TERM_WRITE })));
}

void stage_set_parent(stage *self, actor *who, actor *parent)
{
    for (const actor *at = parent; at; at = at->now->parent)
        if (at == who)
            return;
    model_edit(self->truth, who)->parent = parent;
    must(parent ? tw_set_parent(self->world, who->id, parent->id)
                : tw_pair_remove(self->world, who->id, &tw_child_of, 0));
}

void stage_set_owner(stage *self, actor *who, const actor *owner)
{
    model_edit(self->truth, who)->owner = owner ? owner->id : 0;
    must(owner ? tw_set(self->world, who->id, tw_owner, owner->id)
               : tw_remove(self->world, who->id, tw_owner));
}

static void set_if(stage *self, const actor *who, bool wanted, const tw_component *component,
                   const void *value)
{
    must(wanted ? tw_component_set(self->world, who->id, component, value)
                : tw_component_remove(self->world, who->id, component));
}

void stage_set_rules(stage *self, actor *who, sight_rules rules)
{
    who->rules = rules;
    set_if(self, who, rules.by_player, &tw_only_player_component,
           &(tw_only_player){ rules.player });
    set_if(self, who, rules.by_teams, &tw_only_teams_component, &(tw_only_teams){ rules.teams });
    set_if(self, who, rules.by_room, &tw_only_room_component, &(tw_only_room){ rules.room });
    set_if(self, who, rules.scope != TW_NEARBY || rules.importance != 0, &tw_visibility_component,
           &(tw_visibility){ .scope = rules.scope, .importance = rules.importance });
}

void stage_set_view(stage *self, viewer *eye, const tw_view *view)
{
    eye->view = *view;
    must(tw_component_set(self->world, eye->player->id, &tw_view_component, view));
}

void stage_teleport(stage *self, actor *who)
{
    model_edit(self->truth, who)->teleported_tick = self->truth->tick;
    must(tw_teleport(self->world, who->id));
}
