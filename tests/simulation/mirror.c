/* Checks that each entity in a mirror is whole: exactly as it was on one tick, with nothing
 * private. That tick is the newest if the mirror is complete or if nothing could have delayed the
 * entity's change. Otherwise it is the tick of its last change. */
#include "tests/simulation/checker.h"

#define ROUNDING 1e-9

typedef struct comparison {
    checker *by;
    tw_client *client;
    const model_entity *entity;
    bool owned; /* according to the mirror */
} comparison;

/* A trajectory is evaluated at the mirror's tick, so it can be compared only with that tick. */
static bool values_agree(const comparison *self, const model_component *component,
                         const void *truth, const void *shown, bool with_linear, error *problem)
{
    for (uint32_t i = 0; i < component->leaves.count; i++) {
        const model_leaf *each = &component->leaves.items[i];
        const char *fault = NULL;
        if (!reaches(each->sync, self->owned)) {
            self->by->counts->private_values++;
            fault = model_leaf_is_zero(each, shown) ? NULL : "private";
        } else if (!model_leaf_is_used(each, truth)) {
            fault = model_leaf_is_zero(each, shown) ? NULL : "stale";
        } else if (with_linear || each->field->motion != TW_LINEAR) {
            fault = model_leaf_distance(each, truth, shown) <= 1 + ROUNDING ? NULL : "wrong";
        }
        if (fault)
            return error_fail(problem, "has a %s value in %s at byte %u (type %u, off by %g steps)",
                              fault, component->description->name, each->offset, each->field->type,
                              model_leaf_distance(each, truth, shown));
    }
    return true;
}

static bool component_agrees(const comparison *self, uint32_t number, uint64_t tick, error *problem)
{
    const model_component *component = &self->by->truth->schema->components[number];
    if (!reaches(component->description->sync, true))
        return true;
    const char *name = component->description->name;
    const void *shown =
        tw_client_get_component(self->client, self->entity->id, component->description);
    const void *truth = model_state_at(self->entity, tick)->values[number];
    uint64_t reported_tick = checker_reported(self->by, self->entity)->component_ticks[number];
    if (!shown != !(truth && reaches(component->description->sync, self->owned)))
        return error_fail(problem, "%s %s", shown ? "should not have" : "lacks", name);
    if (!shown != !reported_tick)
        return error_fail(problem, "gained or lost %s with no change to say so", name);
    if (!shown)
        return true;

    const void *reported = model_state_at(self->entity, reported_tick)->values[number];
    return values_agree(self, component, truth, shown, tick == self->by->tick, problem) &&
           (reported == truth ||
            (reported && values_agree(self, component, reported, shown, false, problem)) ||
            error_fail(problem, "has new values in %s with no change to say so", name));
}

static bool missed_teleport(const comparison *self, uint64_t tick)
{
    const reported_entity *reported = checker_reported(self->by, self->entity);
    uint64_t teleported = model_state_at(self->entity, tick)->teleported_tick;
    if (teleported <= reported->spawned_tick || teleported <= reported->teleported_tick)
        return false;
    for (; tick > reported->spawned_tick; tick--)
        if (checker_relevancy(self->by, self->entity, tick) != VISIBLE)
            return false;
    return true;
}

static bool entity_agrees(const comparison *self, uint64_t tick, error *problem)
{
    const model_entity *parent = model_state_at(self->entity, tick)->parent;
    uint64_t reported_tick = checker_reported(self->by, self->entity)->reparented_tick;
    if (checker_relevancy(self->by, self->entity, tick) == INVISIBLE)
        return error_fail(problem, "is there, though it is hidden or gone");
    if (checker_owns(self->by, model_state_at(self->entity, tick)) != self->owned)
        return error_fail(problem, "has the wrong owner");
    if (tw_client_parent(self->client, self->entity->id) != (parent ? parent->id : 0))
        return error_fail(problem, "has the wrong parent");
    if (model_state_at(self->entity, reported_tick)->parent != parent)
        return error_fail(problem, "has a new parent with no change to say so");
    if (missed_teleport(self, tick))
        return error_fail(problem, "teleported with no change to say so");
    for (uint32_t number = 0; number < self->by->truth->schema->count; number++)
        if (!component_agrees(self, number, tick, problem))
            return false;
    return true;
}

static bool values_surely_differ(const model_component *component, const void *a, const void *b,
                                 bool owned)
{
    if (!a || !b)
        return a != b;
    for (uint32_t i = 0; a != b && i < component->leaves.count; i++) {
        const model_leaf *each = &component->leaves.items[i];
        if (reaches(each->sync, owned) && each->field->motion != TW_LINEAR &&
            model_leaf_is_used(each, a) && model_leaf_is_used(each, b) &&
            model_leaf_distance(each, a, b) > 2 + ROUNDING)
            return true;
    }
    return false;
}

static bool surely_changed(const checker *self, const model_entity *entity, uint64_t previous,
                           uint64_t tick)
{
    relevancy before = checker_relevancy(self, entity, previous);
    relevancy after = checker_relevancy(self, entity, tick);
    if (before != VISIBLE || after != VISIBLE)
        return before != after && before != IN_MARGIN && after != IN_MARGIN;

    const entity_state *was = model_state_at(entity, previous);
    const entity_state *now = model_state_at(entity, tick);
    bool owned = checker_owns(self, now);
    if (was->parent != now->parent || checker_owns(self, was) != owned)
        return true;
    for (uint32_t i = 0; i < self->truth->schema->count; i++) {
        const model_component *each = &self->truth->schema->components[i];
        if (reaches(each->description->sync, owned) &&
            values_surely_differ(each, was->values[i], now->values[i], owned))
            return true;
    }
    return false;
}

/* Whether the server must have had a change of the entity for this client on the tick. One that is
 * undone between two snapshots is none, and nor is one that is undone while it is held back. */
static bool had_record(const checker *self, const model_entity *entity, uint64_t tick)
{
    uint32_t interval = self->sent.options.tick_rate / self->sent.options.snapshot_rate;
    uint64_t previous = tick;
    do {
        previous = previous > interval ? previous - interval : 0;
        if (!surely_changed(self, entity, previous, tick))
            return false;
    } while (previous && traffic_at(&self->sent, previous).held_back);
    return true;
}

/* If a tick was one packet, a client that received it has all of that tick's changes, whatever else
 * was lost. */
static bool must_be_current(checker *self, const model_entity *entity)
{
    if (self->complete)
        return true;
    tick_traffic traffic = traffic_at(&self->sent, self->tick);
    bool unblocked =
        traffic.packets == 1 && !traffic.held_back && had_record(self, entity, self->tick);
    self->counts->unblocked_changes += unblocked;
    return unblocked;
}

bool checker_check_entity(checker *self, tw_client *client, const model_entity *entity,
                          error *problem)
{
    const reported_entity *reported = checker_reported(self, entity);
    bool current = must_be_current(self, entity);
    if (!reported->present)
        return !current || checker_relevancy(self, entity, self->tick) != VISIBLE ||
               error_fail(problem, "is missing");

    self->counts->whole_entities++;
    comparison with = { self, client, entity, tw_client_owns(client, entity->id) };
    uint64_t tick = current ? self->tick : reported->changed_tick;
    /* A new owner need not produce a change, so the update may be from any later tick. */
    if (checker_owns(self, model_state_at(entity, tick)) != with.owned)
        while (tick < self->tick && !entity_agrees(&with, tick, problem))
            tick++;
    return entity_agrees(&with, tick, problem);
}
