#include "server/replication/roster.h"

#include "common/base/prefetch.h"
#include "server/replication/placement.h"

#include <math.h>

enum { PREFETCH_AHEAD = 6, FIRST_SLOTS = 256 };

static bool cover_every_entity(roster *self)
{
    size_t count = (size_t)ecs_index_bound(self->types->world) + 1;
    self->out_of_memory |= !array_extend(&self->slots, count) || !array_extend(&self->news, count);
    return !self->out_of_memory;
}

void roster_note(roster *self, uint32_t number, unsigned news)
{
    if (!self->news.items[number] && !array_push(&self->noted, number))
        self->out_of_memory = true;
    else
        self->news.items[number] |= (uint8_t)news;
}

static void list_for_capture(roster *self, uint32_t number, uint32_t written)
{
    slot *at = &self->slots.items[number];
    if (!at->replicas[AUDIENCE_EVERYONE] && !at->replicas[AUDIENCE_OWNER])
        return;
    self->out_of_memory |= !array_push(&self->to_capture, number);
    at->written = written;
}

static inline void note_written(roster *self, uint32_t number, uint32_t written)
{
    if (self->slots.items[number].written)
        self->slots.items[number].written |= written;
    else
        list_for_capture(self, number, written);
}

static void count_synced(const tw_notice *notice, int change)
{
    roster *self = notice->context;
    if (!cover_every_entity(self))
        return;
    uint32_t number = roster_slot_of(notice->entity);
    uint16_t *counts = self->slots.items[number].synced;
    bool was_public = counts[AUDIENCE_EVERYONE] > 0;
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (layout_reaches(notice->component->sync, to))
            counts[to] = (uint16_t)(counts[to] + change);
    /* A review reaches its children, in everyone's view, so a private component must cause none. */
    bool is_public = counts[AUDIENCE_EVERYONE] > 0;
    roster_note(self, number, NEWS_RESHAPED | (is_public != was_public ? NEWS_REVIEW : 0));
}

static void on_synced_added(const tw_notice *notice)
{
    count_synced(notice, 1);
}

static void on_synced_removed(const tw_notice *notice)
{
    count_synced(notice, -1);
}

static void on_steering_changed(const tw_notice *notice)
{
    roster *self = notice->context;
    if (cover_every_entity(self))
        roster_note(self, roster_slot_of(notice->entity), NEWS_RESHAPED);
}

static void on_rules_changed(const tw_notice *notice)
{
    roster *self = notice->context;
    if (cover_every_entity(self))
        roster_note(self, roster_slot_of(notice->entity),
                    NEWS_REVIEW | (notice->component ? 0 : NEWS_RESHAPED));
}

static void on_adopted(const tw_notice *notice)
{
    ((roster *)notice->context)->child_count++;
    on_rules_changed(notice);
}

static void on_orphaned(const tw_notice *notice)
{
    ((roster *)notice->context)->child_count--;
    on_rules_changed(notice);
}

static void on_position_removed(const tw_notice *notice)
{
    roster *self = notice->context;
    on_rules_changed(notice);
    if (!self->out_of_memory)
        self->slots.items[roster_slot_of(notice->entity)].positioned = false;
}

static bool watch_component(roster *self, uint32_t number, slot_list *journaled)
{
    const schema *types = self->types;
    tw_world *world = types->world;
    const tw_component *component = ecs_component_at(world, number);
    bool synced = catalog_is_synced(component);
    bool decides_sight = schema_is_rule(types, number) || number == types->position;

    /* The journal tells of the ones that decide sight when they are added. */
    if (decides_sight && !tw_observe(world, .component = component, .context = self,
                                     .on_remove = number == types->position ? on_position_removed
                                                                            : on_rules_changed))
        return false;
    if (synced && !tw_observe(world, .component = component, .context = self,
                              .on_add = on_synced_added, .on_remove = on_synced_removed))
        return false;
    if (number == types->input &&
        !tw_observe(world, .component = component, .context = self, .on_add = on_steering_changed,
                    .on_remove = on_steering_changed))
        return false;
    return !(decides_sight || synced) || array_push(journaled, number);
}

bool roster_watch(roster *self)
{
    tw_world *world = self->types->world;
    slot_list journaled = { 0 };
    bool watching = history_init(&self->versions) &&
                    tw_observe(world, .relation = &tw_child_of, .context = self,
                               .on_add = on_adopted, .on_remove = on_orphaned);
    for (uint32_t number = 0; watching && number < ecs_component_count(world); number++)
        watching = watch_component(self, number, &journaled);
    if (watching)
        self->journal = ecs_change_log_open(world, journaled.items, journaled.count);
    array_free(&journaled);
    return self->journal != NULL;
}

static void drop_replica(roster *self, slot *at, audience to)
{
    if (at->replicas[to])
        history_drop(&self->versions, at->replicas[to]);
    at->replicas[to] = NULL;
}

void roster_free(roster *self)
{
    for (uint32_t i = 0; i < self->slots.count; i++)
        for (audience to = 0; to < AUDIENCE_COUNT; to++)
            drop_replica(self, &self->slots.items[i], to);
    history_free(&self->versions);
    array_free(&self->slots);
    array_free(&self->news);
    array_free(&self->to_capture);
    array_free(&self->unbounded);
    array_free(&self->noted);
    array_free(&self->reviewed);
    array_free(&self->arrivals);
    array_free(&self->followers);
    array_free(&self->summoned);
}

void roster_teleport(roster *self, tw_entity entity)
{
    if (!cover_every_entity(self))
        return;
    uint32_t number = roster_slot_of(entity);
    slot *at = &self->slots.items[number];
    if (at->generation != ecs_generation(entity) || (self->news.items[number] & NEWS_TELEPORTED))
        return;
    at->teleports++;
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (at->replicas[to])
            at->replicas[to]->teleports = at->teleports;
    roster_note(self, number, NEWS_RESHAPED | NEWS_TELEPORTED);
}

static void take_reshaping(roster *self, uint32_t number)
{
    slot *at = &self->slots.items[number];
    /* A view may hold on to a slot that has no versions left, until its removal is acknowledged. */
    bool gone = at->generation && at->generation != ecs_generation(roster_entity_in(self, number));
    if (gone) {
        roster_note(self, number, NEWS_GONE);
        at->generation = at->teleports = 0;
    }
    for (audience to = 0; to < AUDIENCE_COUNT; to++)
        if (gone || !at->synced[to])
            drop_replica(self, at, to);
    note_written(self, number, WRITTEN_OUTLINE);
}

static void take_move(roster *self, tw_entity entity, const void *value)
{
    uint32_t number = roster_slot_of(entity);
    slot *at = &self->slots.items[number];
    double now[3];
    if (!spatial_read(self->index, value, now)) {
        now[0] = now[1] = now[2] = NAN;
        /* Nobody is near it, so no capture would bring the warning that it deserves. */
        history_inspect(&self->versions, entity, self->types->position);
    }
    /* A write that moves nothing must make no news: it may have been of a private field. */
    bool still_nowhere = isnan(now[0]) && isnan(at->position[0]);
    if (!at->positioned)
        roster_note(self, number, NEWS_REVIEW);
    else if (self->bounded_views && !still_nowhere &&
             !(roster_distance_squared(now, at->position) <= self->creep * self->creep))
        roster_note(self, number, NEWS_JUMPED);
    at->positioned = true;
    memcpy(at->position, now, sizeof now);
}

static void take_writes(void *context, uint32_t component, const tw_entity *entities,
                        const void *values, uint32_t count)
{
    roster *self = context;
    const schema *types = self->types;
    uint32_t wire_number = types->wire_numbers.items[component];
    if (wire_number != SCHEMA_NOT_SYNCED) {
        uint32_t written = written_component(wire_number);
        for (uint32_t i = 0; i < count; i++)
            note_written(self, roster_slot_of(entities[i]), written);
    }
    if (component == types->position)
        for (uint32_t i = 0; i < count; i++)
            take_move(self, entities[i],
                      (const char *)values + (size_t)i * spatial_component(self->index)->size);
    if (schema_is_rule(types, component))
        for (uint32_t i = 0; i < count; i++)
            roster_note(self, roster_slot_of(entities[i]), NEWS_REVIEW);
}

/* True if it must be captured on the next tick too. */
static bool capture(roster *self, uint32_t number)
{
    slot *at = &self->slots.items[number];
    bool moving = false;
    for (audience to = 0; to < AUDIENCE_COUNT; to++) {
        if (!at->replicas[to])
            continue;
        self->out_of_memory |= !history_capture(&self->versions, &at->replicas[to], at->written);
        if (replica_newest(at->replicas[to])->tick == self->versions.tick)
            roster_note(self, number, (unsigned)NEWS_CHANGED << to);
        moving |= at->replicas[to]->moving;
    }
    at->written = moving ? WRITTEN_NOTHING : 0;
    return moving;
}

static const slot *slot_in_turn(const roster *self, uint32_t turn)
{
    uint32_t number = turn < self->to_capture.count ? self->to_capture.items[turn] : 0;
    return &self->slots.items[number];
}

static void fetch_replica(const slot *of)
{
    prefetch(of->replicas[AUDIENCE_EVERYONE], 4 * CACHE_LINE);
}

static void capture_all(roster *self)
{
    for (uint32_t turn = 0; turn < PREFETCH_AHEAD; turn++)
        fetch_replica(slot_in_turn(self, turn));

    uint32_t kept = 0;
    for (uint32_t turn = 0; turn < self->to_capture.count; turn++) {
        prefetch(slot_in_turn(self, turn + 2 * PREFETCH_AHEAD), 1);
        fetch_replica(slot_in_turn(self, turn + PREFETCH_AHEAD));
        uint32_t number = self->to_capture.items[turn];
        if (capture(self, number))
            self->to_capture.items[kept++] = number;
    }
    self->to_capture.count = kept;
}

void roster_update(roster *self, uint64_t tick)
{
    if (!cover_every_entity(self))
        return;
    /* What moved on the last tick is about to be written to again. */
    for (uint32_t turn = 0; turn < self->to_capture.count && turn < FIRST_SLOTS; turn++)
        prefetch(slot_in_turn(self, turn), CACHE_LINE + 1);
    self->versions.tick = tick;
    if (self->bounded_views)
        spatial_update(self->index);
    for (uint32_t i = 0; i < self->noted.count; i++)
        if (self->news.items[self->noted.items[i]] & NEWS_RESHAPED)
            take_reshaping(self, self->noted.items[i]);

    ecs_change_log_read(self->journal, take_writes, self);
    placement_announce(self);
    capture_all(self);
}

void roster_require(roster *self, uint32_t number, audience to)
{
    slot *at = &self->slots.items[number];
    if (at->replicas[to])
        return;
    tw_entity entity = roster_entity_in(self, number);
    at->generation = ecs_generation(entity);
    at->replicas[to] = history_start(&self->versions, entity, to, at->teleports);
    self->out_of_memory |= !at->replicas[to];
}

void roster_end_tick(roster *self)
{
    /* The tick that fills a large world leaves lists far longer than any other needs. */
    enum { LONG_LIST = 1 << 16 };
    bool oversized =
        self->noted.capacity > LONG_LIST && self->noted.count < self->noted.capacity / 16;

    for (uint32_t i = 0; i < self->noted.count; i++)
        self->news.items[self->noted.items[i]] = 0;
    self->noted.count = self->reviewed.count = self->arrivals.count = 0;
    self->followers.count = self->summoned.count = 0;
    if (oversized) {
        array_free(&self->noted);
        array_free(&self->reviewed);
        array_free(&self->arrivals);
        array_free(&self->followers);
        array_free(&self->summoned);
    }
}
