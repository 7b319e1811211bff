#include "client_lib/core/stage.h"

#include "common/base/prefetch.h"
#include "protocol/codec/blend.h"
#include "protocol/codec/block.h"

#include <math.h>

enum { QUIET_POLLS = 100 };

/* The playing of one cue. */
typedef struct playing {
    stage *on;
    const cue *given;
    uint32_t number; /* the actor's */
} playing;

static bool queue(const playing *self, enum tw_change_kind kind, const tw_component *component,
                  const void *data)
{
    tw_change change = { .entity = self->given->entity,
                         .tick = self->given->tick,
                         .kind = kind,
                         .component = component,
                         .data = data };
    return array_push(&self->on->changes, change);
}

/* The component as it was on the tick before the cue's. NULL when memory runs out. */
static const void *last_value(const playing *self, const column *values, const version *before)
{
    void *value = calloc(1, values->held->size + 1);
    if (!value || !array_push(&self->on->keepsakes, value)) {
        free(value);
        return NULL;
    }
    const actor *who = &self->on->actors.items[self->number];
    blend_store(&values->layouts[before->audience],
                version_block(self->on->components, before, values->number),
                fmax(actor_elapsed(who, before, (double)self->given->tick - 1), 0), value);
    return value;
}

static bool change_component(const playing *self, uint32_t number, enum tw_change_kind kind,
                             const version *before)
{
    column_pair *pair = &self->on->columns.items[number];
    const column *named = pair->bound.held ? &pair->bound : &pair->described;
    const void *data = kind == TW_REMOVED ? last_value(self, named, before) : NULL;
    return (data || kind != TW_REMOVED) &&
           column_follow(&pair->described, self->number, self->given->entity, kind) &&
           column_follow(&pair->bound, self->number, self->given->entity, kind) &&
           queue(self, kind, named->held, data);
}

/* Either version may be NULL. */
static bool change_components(const playing *self, const version *before, const version *after)
{
    const catalog *components = self->on->components;
    part old = part_first(components, before);
    part new = part_first(components, after);
    while (old.number != PART_END || new.number != PART_END) {
        uint32_t number = old.number < new.number ? old.number : new.number;
        enum tw_change_kind kind = old.number != number   ? TW_ADDED
                                   : new.number != number ? TW_REMOVED
                                                          : TW_CHANGED;
        bool same =
            before && after && kind == TW_CHANGED &&
            old.shape->word_count == new.shape->word_count &&
            !block_differs(new.shape, after->words + new.word,
                           (baseline){ before->words + old.word, after->tick - before->tick });
        if (!same && !change_component(self, number, kind, before))
            return false;
        if (kind != TW_ADDED)
            old = part_next(components, before, old);
        if (kind != TW_REMOVED)
            new = part_next(components, after, new);
    }
    return true;
}

static bool enter(const playing *self, actor *who)
{
    who->place = self->on->ids.count;
    self->on->ids.items[self->on->ids.count++] = self->given->entity;
    return queue(self, TW_SPAWNED, NULL, NULL) && change_components(self, NULL, who->shown);
}

static bool change(const playing *self, const version *before, const version *after)
{
    return change_components(self, before, after) &&
           (before->parent == after->parent || queue(self, TW_REPARENTED, NULL, NULL)) &&
           (before->teleports == after->teleports || queue(self, TW_TELEPORTED, NULL, NULL));
}

static bool leave(const playing *self, const actor *who, const version *before)
{
    stage *on = self->on;
    tw_entity moved = on->ids.items[--on->ids.count];
    on->ids.items[who->place] = moved;
    on->actors.items[map_get(&on->actor_numbers, moved)].place = who->place;
    return change_components(self, before, NULL) && queue(self, self->given->exit, NULL, NULL);
}

/* After half a change. Each is built again from the actors when it is next read. */
static void empty_columns(stage *self)
{
    for (uint32_t i = 0; i < self->columns.count; i++) {
        column_empty(&self->columns.items[i].described);
        column_empty(&self->columns.items[i].bound);
    }
}

/* The actor takes over the cue's share of its version. */
static bool play(stage *self, const cue *given, uint32_t number)
{
    playing now = { self, given, number };
    actor *who = &self->actors.items[number];
    version *before = who->shown;
    who->shown = given->state;
    bool played = before && who->shown ? change(&now, before, who->shown)
                  : before             ? leave(&now, who, before)
                                       : !who->shown || enter(&now, who);
    who->vouched_until = INFINITY;
    if (!played)
        empty_columns(self);
    if (before)
        version_destroy(self->blocks, before);
    if (!who->shown && !who->first_cue) {
        map_remove(&self->actor_numbers, given->entity);
        self->spare_actors.items[self->spare_actors.count++] = number;
    }
    return played;
}

static uint32_t cast(stage *self, tw_entity entity)
{
    uint32_t number = map_get(&self->actor_numbers, entity);
    if (number != MAP_ABSENT)
        return number;
    number = self->spare_actors.count ? self->spare_actors.items[--self->spare_actors.count]
                                      : self->actors.count;
    bool has_room = array_extend(&self->actors, number + 1) &&
                    array_reserve(&self->spare_actors, self->actors.count) &&
                    array_reserve(&self->ids, self->actors.count) &&
                    map_put(&self->actor_numbers, entity, number);
    return has_room ? number : MAP_ABSENT;
}

bool stage_cue(stage *self, cue given)
{
    uint32_t number = cast(self, given.entity);
    cue *kept =
        self->delayed && number != MAP_ABSENT ? pool_take(self->blocks, sizeof *kept) : NULL;
    if (number == MAP_ABSENT || (self->delayed && !kept))
        return false;
    if (given.state)
        version_share(given.state);
    if (!kept)
        return play(self, &given, number);

    actor *who = &self->actors.items[number];
    *kept = given;
    kept->from = fmax(given.from, who->first_cue ? (double)who->last_cue->tick : self->time);
    *(who->first_cue ? &who->last_cue->next_of_actor : &who->first_cue) = kept;
    *(self->first_cue ? &self->last_cue->next : &self->first_cue) = kept;
    who->last_cue = self->last_cue = kept;
    return true;
}

bool stage_advance(stage *self, double time)
{
    self->time = fmax(self->time, time);
    bool played = true;
    while (played && self->first_cue && (double)self->first_cue->tick <= self->time) {
        cue *due = self->first_cue;
        uint32_t number = map_get(&self->actor_numbers, due->entity);
        self->first_cue = due->next;
        self->actors.items[number].first_cue = due->next_of_actor;
        played = play(self, due, number);
        pool_give(self->blocks, due, sizeof *due);
    }
    return played;
}

bool stage_play_all(stage *self)
{
    return !self->first_cue || stage_advance(self, (double)self->last_cue->tick);
}

void stage_doubt(stage *self, double time)
{
    for (uint32_t i = 0; i < self->actors.count; i++)
        self->actors.items[i].vouched_until = fmin(self->actors.items[i].vouched_until, time);
}

void stage_drop_changes(stage *self)
{
    /* A join needs far more room than play. */
    self->quiet_polls =
        self->changes.count < self->changes.capacity / 4 ? self->quiet_polls + 1 : 0;
    if (self->quiet_polls > QUIET_POLLS)
        array_free(&self->changes);
    self->changes.count = 0;
    while (self->keepsakes.count)
        free(self->keepsakes.items[--self->keepsakes.count]);
}

void stage_expect(const stage *self)
{
    enum { SMALL = 512 };
    if (self->actor_numbers.capacity > SMALL)
        return;
    prefetch(self->actor_numbers.cells, self->actor_numbers.capacity * sizeof(map_cell));
    prefetch(self->actors.items, self->actors.count * sizeof(actor));
}

const actor *stage_find(const stage *self, tw_entity entity)
{
    uint32_t number = map_get(&self->actor_numbers, entity);
    return number != MAP_ABSENT && self->actors.items[number].shown ? &self->actors.items[number]
                                                                    : NULL;
}

void stage_free(stage *self)
{
    for (cue *next; self->first_cue; self->first_cue = next) {
        next = self->first_cue->next;
        if (self->first_cue->state)
            version_destroy(self->blocks, self->first_cue->state);
        pool_give(self->blocks, self->first_cue, sizeof(cue));
    }
    for (uint32_t i = 0; i < self->actors.count; i++)
        if (self->actors.items[i].shown)
            version_destroy(self->blocks, self->actors.items[i].shown);
    stage_free_columns(self);
    array_free(&self->actors);
    array_free(&self->spare_actors);
    map_free(&self->actor_numbers);
    array_free(&self->ids);
    stage_drop_changes(self);
    array_free(&self->changes);
    array_free(&self->keepsakes);
}
