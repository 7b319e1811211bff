#include "client_lib/core/render_state.h"

#include "common/base/prefetch.h"
#include "protocol/codec/blend.h"
#include "protocol/codec/block.h"

#include <assert.h>

enum { SMALL_POLLS_TO_SHRINK = 100, MAX_PREFETCHED_SLOTS = 512 };

/* The update that is being applied, and the slot of its entity. */
typedef struct update_context {
    render_state *render;
    const queued_update *update;
    uint32_t slot;
} update_context;

static bool add_change(const update_context *self, enum tw_change_kind kind,
                       const tw_component *component, const void *data)
{
    tw_change change = { self->update->entity, self->update->tick, kind, .component = component,
                         .data = data };
    return array_push(&self->render->changes, change);
}

/* Zeros that last as long as the changes. NULL when memory runs out. */
static void *allocate_data(render_state *self, size_t size)
{
    void *data = calloc(1, size + 1);
    if (data && array_push(&self->change_data, data))
        return data;
    free(data);
    return NULL;
}

bool render_state_attach(render_state *self, const void *data, size_t size)
{
    void *copy = allocate_data(self, size);
    if (copy)
        self->changes.items[self->changes.count - 1].data = memcpy(copy, data, size);
    else
        self->changes.count--;
    return copy != NULL;
}

/* The component as it was on the tick before the update's. NULL when memory runs out. */
static const void *last_value(const update_context *self, const column *values,
                              const version *before)
{
    assert(before); /* only what was there can be removed */
    void *value = allocate_data(self->render, values->description->size);
    if (!value)
        return NULL;
    const render_entity *target = &self->render->entities.items[self->slot];
    blend_store(&values->layouts[before->audience],
                version_block(self->render->components, before, values->number),
                fmax(render_entity_age(target, before, (double)self->update->tick - 1), 0), value);
    return value;
}

/* Values are decoded only when they are read, so this looks at each as it arrives. */
static void check_fit(const update_context *self, const column *own)
{
    const version *state = self->update->state;
    const layout *fields = &own->layouts[state->audience];
    if (!fields->converts)
        return;
    const uint64_t *block = version_block(self->render->components, state, own->number);
    misfit_log_add(self->render->misfits, FROM_SERVER, own->description,
                   layout_find_store_misfit(fields, block, self->render->columns.scratch.items));
}

static bool change_component(const update_context *self, uint32_t number, enum tw_change_kind kind,
                             const version *before)
{
    column *server = column_at(&self->render->columns, number, COLUMN_SERVER);
    column *client = server + COLUMN_CLIENT;
    const column *reported = client->description ? client : server;
    const void *data = kind == TW_REMOVED ? last_value(self, reported, before) : NULL;
    if (kind != TW_REMOVED)
        check_fit(self, client);
    return (data || kind != TW_REMOVED) &&
           column_apply(server, self->slot, self->update->entity, kind) &&
           column_apply(client, self->slot, self->update->entity, kind) &&
           add_change(self, kind, reported->description, data);
}

/* Either version may be NULL. */
static bool change_components(const update_context *self, const version *before,
                              const version *after)
{
    const catalog *components = self->render->components;
    part old = part_first(components, before);
    part new = part_first(components, after);
    while (old.number != PART_END || new.number != PART_END) {
        uint32_t number = old.number < new.number ? old.number : new.number;
        enum tw_change_kind kind = old.number != number   ? TW_ADDED
                                   : new.number != number ? TW_REMOVED
                                                          : TW_CHANGED;
        bool same = before && after && kind == TW_CHANGED &&
                    old.fields->word_count == new.fields->word_count &&
                    !block_differs(new.fields, after->words + new.word,
                                   (baseline){ .block = before->words + old.word,
                                               .elapsed = after->tick - before->tick });
        if (!same && !change_component(self, number, kind, before))
            return false;
        if (kind != TW_ADDED)
            old = part_next(components, before, old);
        if (kind != TW_REMOVED)
            new = part_next(components, after, new);
    }
    return true;
}

static bool spawn_entity(const update_context *self, render_entity *target)
{
    assert(self->render->ids.count < self->render->ids.capacity);
    target->id_index = self->render->ids.count++;
    self->render->ids.items[target->id_index] = self->update->entity;
    return add_change(self, TW_SPAWNED, NULL, NULL) && change_components(self, NULL, target->state);
}

static bool change_entity(const update_context *self, const version *before, const version *after)
{
    return change_components(self, before, after) &&
           (before->parent == after->parent || add_change(self, TW_REPARENTED, NULL, NULL)) &&
           (before->teleports == after->teleports || add_change(self, TW_TELEPORTED, NULL, NULL));
}

static bool remove_entity(const update_context *self, uint32_t id_index, const version *before)
{
    render_state *render = self->render;
    assert(render->ids.items[id_index] == self->update->entity);
    tw_entity moved = render->ids.items[id_index] = render->ids.items[--render->ids.count];
    render->entities.items[map_get(&render->slots, moved)].id_index = id_index;
    return change_components(self, before, NULL) &&
           add_change(self, self->update->removal_kind, NULL, NULL);
}

/* The entity takes over the update's share of its version. */
static bool apply_update(render_state *self, const queued_update *update, uint32_t slot)
{
    update_context context = { self, update, slot };
    render_entity *target = &self->entities.items[slot];
    version *before = target->state;
    target->state = update->state;
    bool applied = before && target->state ? change_entity(&context, before, target->state)
                   : before                ? remove_entity(&context, target->id_index, before)
                                           : !target->state || spawn_entity(&context, target);
    target->extrapolate_until = INFINITY;
    /* A failure leaves the columns half updated. Each is rebuilt when it is next read. */
    for (uint32_t i = 0; !applied && i < self->columns.all.count; i++)
        column_deactivate(&self->columns.all.items[i]);
    if (before)
        version_destroy(self->blocks, before);
    if (!target->state && !target->first_update) {
        map_remove(&self->slots, update->entity);
        assert(self->free_slots.count < self->free_slots.capacity);
        self->free_slots.items[self->free_slots.count++] = slot;
    }
    return applied;
}

/* Also reserves what a spawn and a removal need. MAP_ABSENT when memory runs out. */
static uint32_t find_or_add_slot(render_state *self, tw_entity entity)
{
    uint32_t slot = map_get(&self->slots, entity);
    if (slot != MAP_ABSENT)
        return slot;
    slot = self->free_slots.count ? self->free_slots.items[--self->free_slots.count]
                                  : self->entities.count;
    bool added = array_extend(&self->entities, slot + 1) &&
                 array_reserve(&self->free_slots, self->entities.count) &&
                 array_reserve(&self->ids, self->entities.count) &&
                 map_put(&self->slots, entity, slot);
    return added ? slot : MAP_ABSENT;
}

bool render_state_update(render_state *self, queued_update update)
{
    uint32_t slot = find_or_add_slot(self, update.entity);
    queued_update *queued = self->interpolates && slot != MAP_ABSENT
                                ? pool_allocate(self->blocks, sizeof *queued)
                                : NULL;
    if (slot == MAP_ABSENT || (self->interpolates && !queued))
        return false;
    if (update.state)
        version_share(update.state);
    if (!queued)
        return apply_update(self, &update, slot);

    render_entity *target = &self->entities.items[slot];
    *queued = update;
    queued->blend_from = fmax(
        update.blend_from, target->first_update ? (double)target->last_update->tick : self->time);
    *(target->first_update ? &target->last_update->next_of_entity : &target->first_update) = queued;
    *(self->first_update ? &self->last_update->next : &self->first_update) = queued;
    target->last_update = self->last_update = queued;
    return true;
}

bool render_state_apply(render_state *self, queued_update update)
{
    assert(update.entity & RENDER_LOCAL_BIT);
    uint32_t slot = find_or_add_slot(self, update.entity);
    return slot != MAP_ABSENT && apply_update(self, &update, slot);
}

bool render_state_advance(render_state *self, double time)
{
    self->time = fmax(self->time, time);
    bool applied = true;
    while (applied && self->first_update && (double)self->first_update->tick <= self->time) {
        queued_update *due = self->first_update;
        uint32_t slot = map_get(&self->slots, due->entity);
        assert(self->entities.items[slot].first_update == due);
        self->first_update = due->next;
        self->entities.items[slot].first_update = due->next_of_entity;
        applied = apply_update(self, due, slot);
        pool_release(self->blocks, due, sizeof *due);
    }
    return applied;
}

bool render_state_remove_stale(render_state *self, const mirror *source)
{
    queued_update removal = { .tick = source->tick, .removal_kind = TW_LEFT_VIEW };
    for (uint32_t i = self->ids.count; i-- > 0;) {
        removal.entity = self->ids.items[i];
        if (!(removal.entity & RENDER_LOCAL_BIT) && !mirror_find(source, removal.entity) &&
            !render_state_update(self, removal))
            return false;
    }
    return true;
}

void render_state_limit_extrapolation(render_state *self, double time)
{
    for (uint32_t i = 0; i < self->entities.count; i++)
        if (self->entities.items[i].extrapolate_until > time)
            self->entities.items[i].extrapolate_until = time;
}

void render_state_clear_changes(render_state *self)
{
    /* A join needs far more capacity than later polls, so the excess is freed after a while. */
    bool is_small = self->changes.count < self->changes.capacity / 4;
    self->small_polls = is_small ? self->small_polls + 1 : 0;
    if (self->small_polls > SMALL_POLLS_TO_SHRINK)
        array_free(&self->changes);
    self->changes.count = 0;
    while (self->change_data.count)
        free(self->change_data.items[--self->change_data.count]);
}

void render_state_prefetch(const render_state *self)
{
    if (self->slots.capacity > MAX_PREFETCHED_SLOTS)
        return;
    prefetch(self->slots.cells, self->slots.capacity * sizeof(map_cell));
    prefetch(self->entities.items, self->entities.count * sizeof(render_entity));
}

const version *render_state_find(const render_state *self, tw_entity entity)
{
    uint32_t slot = map_get(&self->slots, entity);
    return slot == MAP_ABSENT ? NULL : self->entities.items[slot].state;
}

/* The versions and the queued updates are freed with their pool. */
void render_state_free(render_state *self)
{
    render_state_clear_changes(self);
    column_set_free(&self->columns);
    array_free(&self->entities);
    array_free(&self->free_slots);
    map_free(&self->slots);
    array_free(&self->ids);
    array_free(&self->changes);
    array_free(&self->change_data);
}
