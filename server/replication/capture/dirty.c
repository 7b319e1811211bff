#include "server/replication/capture/dirty.h"

#include <assert.h>

void dirty_mark(replicated_entities *self, uint32_t slot, unsigned flags)
{
    assert(!self->frozen_checksum && slot > 0 && flags);
    if (!self->dirty_flags.items[slot] && !array_push(&self->dirty, slot))
        self->out_of_memory = true;
    else
        self->dirty_flags.items[slot] |= (uint8_t)flags;
}

static void propagate(replicated_entities *self, tw_entity entity)
{
    const tw_world *world = self->types->world;
    uint32_t slot = slot_of(entity);
    if (self->dirty_flags.items[slot] & DIRTY_PROPAGATED)
        return;
    dirty_mark(self, slot, DIRTY_RELEVANCY | DIRTY_PROPAGATED);
    for (tw_entity child = ecs_first_child(world, entity); child;
         child = ecs_next_sibling(world, child))
        propagate(self, child);
}

static void add_always_relevant(replicated_entities *self, uint32_t slot, tw_entity player)
{
    slot_state *state = &self->slots.items[slot];
    self->out_of_memory |= !array_push(&self->newly_relevant, (relevant_slot){ player, slot });
    if (!state->in_always_relevant)
        self->out_of_memory |= !array_push(&self->always_relevant, slot);
    state->is_always_relevant = state->in_always_relevant = true;
}

static void add_moved(replicated_entities *self, uint32_t slot)
{
    if (!self->moved.count)
        memset(self->first_in_strip, 0, sizeof self->first_in_strip);
    located_slot added = { .slot = slot };
    memcpy(added.position, self->slots.items[slot].position, sizeof added.position);
    uint32_t *first = &self->first_in_strip[entities_strip(self, added.position[0]) % STRIP_CHAINS];
    added.next_in_strip = *first;
    self->out_of_memory |= !array_push(&self->moved, added);
    *first = self->moved.count;
}

static void list_relevancy_change(replicated_entities *self, uint32_t slot, tw_entity entity,
                                  uint32_t anchor)
{
    self->slots.items[slot].is_always_relevant = false;
    self->out_of_memory |= !array_push(&self->to_evaluate, slot);

    /* The anchor is not marked, or a hidden child could affect when its parent becomes visible. */
    if (self->slots.items[slot].attached) {
        attached_slot added = { .slot = slot, .anchor = anchor };
        memcpy(added.position, self->slots.items[anchor].position, sizeof added.position);
        self->out_of_memory |= !array_push(&self->attached, added);
    }

    bool everywhere = !anchor;
    for (; entity && !everywhere; entity = ecs_parent(self->types->world, entity)) {
        everywhere = schema_visibility(self->types, entity)->scope == TW_ALWAYS;
        tw_entity owner = schema_owner(self->types, entity);
        if (owner)
            add_always_relevant(self, slot, owner);
    }
    if (everywhere)
        add_always_relevant(self, slot, 0);
}

/* For an entity with no public component. Its private components must not affect other views. */
static void list_for_owner(replicated_entities *self, uint32_t slot)
{
    self->slots.items[slot].is_always_relevant = false;
    tw_entity entity = entities_at(self, slot);
    tw_entity owner = entity ? schema_owner(self->types, entity) : 0;
    if (!owner)
        return;
    self->out_of_memory |= !array_push(&self->to_evaluate, slot);
    add_always_relevant(self, slot, owner);
}

static void list_dirty_slot(replicated_entities *self, uint32_t slot)
{
    unsigned flags = self->dirty_flags.items[slot];
    slot_state *state = &self->slots.items[slot];
    if (flags & DIRTY_RELEVANCY) {
        tw_entity entity = entities_at(self, slot);
        uint32_t anchor = entities_anchor(self, entity);
        state->attached = anchor && anchor != slot;
        if (state->synced[AUDIENCE_EVERYONE])
            list_relevancy_change(self, slot, entity, anchor);
    }
    if (!state->synced[AUDIENCE_EVERYONE] && (flags & (DIRTY_RELEVANCY | DIRTY_STRUCTURE)))
        list_for_owner(self, slot);
    if ((flags & (DIRTY_MOVED | DIRTY_RELEVANCY)) && entities_is_anchor(self, slot))
        add_moved(self, slot);
}

void dirty_build_lists(replicated_entities *self)
{
    /* Propagating appends slots to the list, but those are propagated already. */
    for (uint32_t i = 0, count = self->dirty.count; i < count; i++) {
        uint32_t slot = self->dirty.items[i];
        if ((self->dirty_flags.items[slot] & DIRTY_RELEVANCY) && entities_at(self, slot))
            propagate(self, entities_at(self, slot));
    }
    for (uint32_t i = 0; i < self->dirty.count; i++)
        list_dirty_slot(self, self->dirty.items[i]);
}

void dirty_prune_always_relevant(replicated_entities *self)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->always_relevant.count; i++) {
        slot_state *state = &self->slots.items[self->always_relevant.items[i]];
        state->in_always_relevant = state->is_always_relevant;
        if (state->is_always_relevant)
            self->always_relevant.items[kept++] = self->always_relevant.items[i];
    }
    self->always_relevant.count = kept;
}

void dirty_free_lists(replicated_entities *self)
{
    array_free(&self->dirty);
    array_free(&self->to_evaluate);
    array_free(&self->moved);
    array_free(&self->attached);
    array_free(&self->newly_relevant);
}

void dirty_clear(replicated_entities *self)
{
    enum { LONG_LIST = 1 << 16 };
    for (uint32_t i = 0; i < self->dirty.count; i++)
        self->dirty_flags.items[self->dirty.items[i]] = 0;
    /* The tick that fills a large world leaves the lists far longer than later ticks need. */
    if (self->dirty.capacity > LONG_LIST && self->dirty.count < self->dirty.capacity / 16)
        dirty_free_lists(self);
    self->dirty.count = self->to_evaluate.count = self->moved.count = 0;
    self->attached.count = self->newly_relevant.count = 0;
}
