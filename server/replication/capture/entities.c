#include "server/replication/capture/entities.h"

#include "common/base/prefetch.h"
#include "server/replication/capture/dirty.h"

#include <assert.h>
#include <math.h>

enum { PREFETCH_AHEAD = 6, REPLICA_BYTES = 4 * CACHE_LINE };

static bool grow_slots(replicated_entities *self)
{
    assert(!self->frozen_checksum);
    size_t count = (size_t)ecs_index_bound(self->types->world) + 1;
    self->out_of_memory |=
        !array_extend(&self->slots, count) || !array_extend(&self->dirty_flags, count);
    return !self->out_of_memory;
}

static void list_for_capture(replicated_entities *self, uint32_t slot, uint32_t written)
{
    slot_state *state = &self->slots.items[slot];
    if (!state->replicas[AUDIENCE_EVERYONE] && !state->replicas[AUDIENCE_OWNER])
        return;
    self->out_of_memory |= !array_push(&self->to_capture, slot);
    state->written = written;
}

static inline void mark_written(replicated_entities *self, uint32_t slot, uint32_t written)
{
    if (self->slots.items[slot].written)
        self->slots.items[slot].written |= written;
    else
        list_for_capture(self, slot, written);
}

static void count_synced(const tw_notice *notice, int change)
{
    replicated_entities *self = notice->context;
    if (!grow_slots(self))
        return;
    uint32_t slot = slot_of(notice->entity);
    uint16_t *counts = self->slots.items[slot].synced;
    bool was_public = counts[AUDIENCE_EVERYONE] > 0;
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (layout_reaches(notice->component->sync, to))
            counts[to] = (uint16_t)(counts[to] + change);
    /* A private component must not set DIRTY_RELEVANCY, which reaches children in every view. */
    bool is_public = counts[AUDIENCE_EVERYONE] > 0;
    dirty_mark(self, slot, DIRTY_STRUCTURE | (is_public != was_public ? DIRTY_RELEVANCY : 0));
}

static void on_synced_added(const tw_notice *notice)
{
    count_synced(notice, 1);
}

static void on_synced_removed(const tw_notice *notice)
{
    count_synced(notice, -1);
}

static void on_input_changed(const tw_notice *notice)
{
    replicated_entities *self = notice->context;
    if (grow_slots(self))
        dirty_mark(self, slot_of(notice->entity), DIRTY_STRUCTURE);
}

static void on_rules_changed(const tw_notice *notice)
{
    replicated_entities *self = notice->context;
    if (grow_slots(self))
        dirty_mark(self, slot_of(notice->entity),
                   DIRTY_RELEVANCY | (notice->component ? 0 : DIRTY_STRUCTURE));
}

static void on_parent_added(const tw_notice *notice)
{
    ((replicated_entities *)notice->context)->child_count++;
    on_rules_changed(notice);
}

static void on_parent_removed(const tw_notice *notice)
{
    ((replicated_entities *)notice->context)->child_count--;
    on_rules_changed(notice);
}

static void on_position_removed(const tw_notice *notice)
{
    replicated_entities *self = notice->context;
    on_rules_changed(notice);
    if (!self->out_of_memory)
        self->slots.items[slot_of(notice->entity)].positioned = false;
}

static bool observe_component(replicated_entities *self, uint32_t number, slot_list *logged)
{
    const schema *types = self->types;
    tw_world *world = types->world;
    const tw_component *component = ecs_component_at(world, number);
    bool synced = catalog_is_synced(component);
    bool affects_relevancy = schema_is_rule(types, number) || number == types->position;

    /* The change log reports the addition of a component that affects relevancy. */
    if (affects_relevancy &&
        !tw_observe(world, .component = component, .context = self,
                    .on_remove =
                        number == types->position ? on_position_removed : on_rules_changed))
        return false;
    if (synced && !tw_observe(world, .component = component, .context = self,
                              .on_add = on_synced_added, .on_remove = on_synced_removed))
        return false;
    if (number == types->input &&
        !tw_observe(world, .component = component, .context = self, .on_add = on_input_changed,
                    .on_remove = on_input_changed))
        return false;
    return !(affects_relevancy || synced) || array_push(logged, number);
}

bool entities_observe(replicated_entities *self)
{
    tw_world *world = self->types->world;
    slot_list logged = { 0 };
    bool observing = history_init(&self->versions) &&
                     tw_observe(world, .relation = &tw_child_of, .context = self,
                                .on_add = on_parent_added, .on_remove = on_parent_removed);
    for (uint32_t number = 0; observing && number < ecs_component_count(world); number++)
        observing = observe_component(self, number, &logged);
    if (observing)
        self->change_log = ecs_change_log_open(world, logged.items, logged.count);
    array_free(&logged);
    return self->change_log != NULL;
}

void entities_free(replicated_entities *self)
{
    history_free(&self->versions);
    array_free(&self->slots);
    array_free(&self->dirty_flags);
    array_free(&self->to_capture);
    array_free(&self->always_relevant);
    dirty_free_lists(self);
}

void entities_teleport(replicated_entities *self, tw_entity entity)
{
    if (!grow_slots(self))
        return;
    uint32_t slot = slot_of(entity);
    slot_state *state = &self->slots.items[slot];
    if (state->generation != ecs_generation(entity) ||
        (self->dirty_flags.items[slot] & DIRTY_TELEPORTED))
        return;
    state->teleports++;
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (state->replicas[to])
            state->replicas[to]->teleports = state->teleports;
    dirty_mark(self, slot, DIRTY_STRUCTURE | DIRTY_TELEPORTED);
}

static void apply_structure_change(replicated_entities *self, uint32_t slot)
{
    slot_state *state = &self->slots.items[slot];
    /* A view may keep a slot that has no versions left, until its removal is acknowledged. */
    bool despawned =
        state->generation && state->generation != ecs_generation(entities_at(self, slot));
    if (despawned) {
        dirty_mark(self, slot, DIRTY_DESPAWNED);
        state->generation = state->teleports = 0;
    }
    for (audience to = 0; to < AUDIENCE_COUNT; to++) {
        if (state->replicas[to] && (despawned || !state->synced[to])) {
            history_destroy_replica(&self->versions, state->replicas[to]);
            state->replicas[to] = NULL;
        }
    }
    mark_written(self, slot, WRITTEN_STRUCTURE);
}

static void update_position(replicated_entities *self, tw_entity entity, const void *value)
{
    uint32_t slot = slot_of(entity);
    slot_state *state = &self->slots.items[slot];
    double now[3];
    if (!spatial_read(self->index, value, now)) {
        now[0] = now[1] = now[2] = NAN;
        /* No view is near this entity, so it is not captured. Log the bad value here instead. */
        history_check_values(&self->versions, entity, self->types->position);
    }
    /* A write that moves nothing must set no flag: it may have been to a private field. */
    bool still_nan = isnan(now[0]) && isnan(state->position[0]);
    if (!state->positioned)
        dirty_mark(self, slot, DIRTY_RELEVANCY);
    else if (self->bounded_views && !still_nan &&
             !(distance_squared(now, state->position) <= self->max_drift * self->max_drift))
        dirty_mark(self, slot, DIRTY_MOVED);
    state->positioned = true;
    memcpy(state->position, now, sizeof now);
}

static void on_written(void *context, uint32_t component, const tw_entity *entities,
                       const void *values, uint32_t count)
{
    replicated_entities *self = context;
    const schema *types = self->types;
    uint32_t wire_number = types->wire_numbers.items[component];
    if (wire_number != SCHEMA_NOT_SYNCED) {
        uint32_t written = written_component(wire_number);
        for (uint32_t i = 0; i < count; i++)
            mark_written(self, slot_of(entities[i]), written);
    }
    if (component == types->position)
        for (uint32_t i = 0; i < count; i++)
            update_position(self, entities[i],
                            (const char *)values +
                                (size_t)i * spatial_component(self->index)->size);
    if (schema_is_rule(types, component))
        for (uint32_t i = 0; i < count; i++)
            dirty_mark(self, slot_of(entities[i]), DIRTY_RELEVANCY);
}

/* Returns true if the entity must be captured on the next tick too. */
static bool capture(replicated_entities *self, uint32_t slot)
{
    slot_state *state = &self->slots.items[slot];
    bool moving = false;
    for (audience to = 0; to < AUDIENCE_COUNT; to++) {
        if (!state->replicas[to])
            continue;
        self->out_of_memory |=
            !history_capture(&self->versions, &state->replicas[to], state->written);
        if (replica_newest(state->replicas[to])->tick == self->versions.tick)
            dirty_mark(self, slot, (unsigned)DIRTY_CHANGED << to);
        moving |= state->replicas[to]->moving;
    }
    state->written = moving ? WRITTEN_NOTHING : 0;
    return moving;
}

static const slot_state *slot_to_capture(const replicated_entities *self, uint32_t index)
{
    uint32_t slot = index < self->to_capture.count ? self->to_capture.items[index] : 0;
    return &self->slots.items[slot];
}

static void capture_all(replicated_entities *self)
{
    for (uint32_t i = 0; i < PREFETCH_AHEAD; i++)
        prefetch(slot_to_capture(self, i)->replicas[AUDIENCE_EVERYONE], REPLICA_BYTES);

    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->to_capture.count; i++) {
        prefetch(slot_to_capture(self, i + 2 * PREFETCH_AHEAD), 1);
        prefetch(slot_to_capture(self, i + PREFETCH_AHEAD)->replicas[AUDIENCE_EVERYONE],
                 REPLICA_BYTES);
        uint32_t slot = self->to_capture.items[i];
        if (capture(self, slot))
            self->to_capture.items[kept++] = slot;
    }
    self->to_capture.count = kept;
}

void entities_update(replicated_entities *self, uint64_t tick)
{
    if (!grow_slots(self))
        return;
    self->versions.tick = tick;
    if (self->bounded_views)
        spatial_update(self->index);
    for (uint32_t i = 0; i < self->dirty.count; i++)
        if (self->dirty_flags.items[self->dirty.items[i]] & DIRTY_STRUCTURE)
            apply_structure_change(self, self->dirty.items[i]);

    ecs_change_log_read(self->change_log, on_written, self);
    dirty_build_lists(self);
    capture_all(self);
}

void entities_ensure_replica(replicated_entities *self, uint32_t slot, audience to)
{
    slot_state *state = &self->slots.items[slot];
    assert(!self->frozen_checksum && state->synced[to]);
    if (state->replicas[to])
        return;
    tw_entity entity = entities_at(self, slot);
    state->generation = ecs_generation(entity);
    state->replicas[to] = history_create_replica(&self->versions, entity, to, state->teleports);
    self->out_of_memory |= !state->replicas[to];
}
