#include "tests/sim/random/model.h"

#include "tests/sim/random/dice.h"

#include <math.h>
#include <string.h>

static const moment unborn;

static void *allocate(model *self, size_t size)
{
    void *made = zeroed(size);
    must(array_push(&self->allocations, made));
    return made;
}

void model_free(model *self)
{
    for (uint32_t i = 0; i < self->allocations.count; i++)
        free(self->allocations.items[i]);
    array_free(&self->allocations);
    for (uint32_t i = 0; i < MAX_VIEWERS; i++)
        array_free(&self->viewers[i].by_tick);
    map_free(&self->places);
}

actor *model_add(model *self, tw_entity id)
{
    must(self->count < MAX_ACTORS && map_put(&self->places, id, self->count));
    actor *added = &self->actors[self->count++];
    *added = (actor){ .id = id, .now = allocate(self, sizeof(moment)) };
    *added->now = (moment){ .older = &unborn, .tick = self->tick, .alive = true };
    return added;
}

actor *model_find(model *self, tw_entity id)
{
    uint32_t place = id ? map_get(&self->places, id) : MAP_ABSENT;
    return place == MAP_ABSENT ? NULL : &self->actors[place];
}

moment *model_edit(model *self, actor *who)
{
    if (who->now->tick != self->tick) {
        moment *made = allocate(self, sizeof *made);
        *made = *who->now;
        made->older = who->now;
        made->tick = self->tick;
        who->now = made;
    }
    return who->now;
}

void *model_edit_values(model *self, actor *who, uint32_t number)
{
    moment *now = model_edit(self, who);
    size_t size = self->schema->all[number]->size;
    const void *before = now->values[number];
    if (!before)
        who->given[number] = allocate(self, size);
    if (!before || before == now->older->values[number]) {
        now->values[number] = allocate(self, size);
        if (before)
            memcpy(now->values[number], before, size);
    }
    return now->values[number];
}

const moment *model_moment(const actor *who, uint64_t tick)
{
    const moment *at = who->now;
    while (at->tick > tick)
        at = at->older;
    return at;
}

sight model_sight(const model *self, const viewer *eye, const actor *who, uint64_t tick)
{
    return tick < eye->by_tick.count ? eye->by_tick.items[tick].of[who - self->actors] : UNSEEN;
}

/* Finds the position of its topmost ancestor that has one, if any does. */
static bool find_anchor(const model *self, const actor *who, double position[3])
{
    const kind *placing = self->schema->position;
    const void *found = NULL;
    for (; placing && who; who = who->now->parent)
        if (who->now->values[placing - self->schema->kinds])
            found = who->given[placing - self->schema->kinds];
    for (uint32_t i = 0; found && i < 3; i++)
        position[i] = i < placing->atoms.count ? atom_real(&placing->atoms.items[i], found) : 0;
    return found;
}

static void move_centre(model *self, viewer *eye)
{
    const kind *placing = self->schema->position;
    const actor *focus = eye->view.focus ? model_find(self, eye->view.focus) : eye->player;
    double at[3] = { eye->view.x, eye->view.y,
                     placing && placing->atoms.count == 3 ? eye->view.z : 0 };
    bool placed = (focus->now->alive && find_anchor(self, focus, at)) || !eye->view.focus;
    if (!eye->served)
        memset(eye->centre, 0, sizeof eye->centre);
    if (placed && isfinite(at[0]) && isfinite(at[1]) && isfinite(at[2]))
        memcpy(eye->centre, at, sizeof at);
}

static bool has_something_for(const model *self, const actor *who, tw_entity player)
{
    for (uint32_t i = 0; i < self->schema->count; i++)
        if (who->now->values[i] && reaches(self->schema->all[i]->sync, who->now->owner == player))
            return true;
    return false;
}

static bool admits(const sight_rules *rules, const viewer *eye)
{
    return (!rules->by_player || rules->player == eye->player->id) &&
           (!rules->by_teams || (rules->teams & eye->view.teams)) &&
           (!rules->by_room || rules->room == eye->view.room);
}

static sight sight_of(const model *self, const viewer *eye, const actor *who)
{
    if (!who->now->alive || !has_something_for(self, who, eye->player->id))
        return UNSEEN;
    double radius = eye->view.radius > 0 ? eye->view.radius : self->options.view_radius;
    bool owned = false;
    bool anywhere = isinf(radius);
    for (const actor *at = who; at; at = at->now->parent) {
        owned |= at->now->owner == eye->player->id;
        anywhere |= at->rules.scope == TW_ALWAYS;
        if (at->rules.scope == TW_HIDDEN || (!owned && !admits(&at->rules, eye)))
            return UNSEEN;
    }

    double at[3];
    if (owned || anywhere || !find_anchor(self, who, at))
        return SEEN;
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += (at[i] - eye->centre[i]) * (at[i] - eye->centre[i]);
    double beyond = sqrt(squares) - radius;
    return beyond <= 0 ? SEEN : beyond <= self->options.cell_size / 4 ? IN_MARGIN : UNSEEN;
}

void model_end_tick(model *self)
{
    for (viewer *eye = self->viewers; eye < self->viewers + MAX_VIEWERS; eye++) {
        if (!eye->player || !eye->player->now->alive)
            continue;
        move_centre(self, eye);
        must(array_extend(&eye->by_tick, self->tick + 1));
        for (uint32_t i = 0; i < self->count; i++)
            eye->by_tick.items[self->tick].of[i] = (uint8_t)sight_of(self, eye, &self->actors[i]);
    }
    self->tick++;
}
