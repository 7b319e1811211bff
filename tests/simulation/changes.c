/* Checks that changes come in a valid order, once each, and only when something changed. */
#include "tests/simulation/checker.h"

static uint32_t number_of(const checker *self, const tw_component *component)
{
    uint32_t number = 0;
    while (number < self->truth->schema->count && self->truth->schema->all[number] != component)
        number++;
    return number;
}

static bool could_differ(const checker *self, const model_entity *entity, uint32_t number,
                         uint64_t since, uint64_t tick)
{
    const entity_state *before = model_state_at(entity, since);
    for (const entity_state *at = model_state_at(entity, tick); at != before; at = at->older)
        if (at->values[number] != before->values[number] || at->owner != before->owner)
            return true;
    return self->truth->schema->components[number].has_linear;
}

/* Each of these returns what is wrong with the change, or NULL. */

static const char *apply_component(checker *self, const model_entity *entity,
                                   const tw_change *change)
{
    uint32_t number = number_of(self, change->component);
    if (number == self->truth->schema->count)
        return "names a component that is not the client's";
    uint64_t *last = &checker_reported(self, entity)->component_ticks[number];
    if ((change->kind == TW_ADDED) != (*last == 0))
        return *last ? "adds a component that is there" : "is of a component that is not there";
    if (*last == change->tick)
        return "is the second of its component on one tick";
    if (change->kind == TW_CHANGED && !could_differ(self, entity, number, *last, change->tick))
        return "is of a component that did not change";
    *last = change->kind == TW_REMOVED ? 0 : change->tick;
    return NULL;
}

static bool was_ever_out_of_view(const checker *self, const model_entity *entity, uint64_t since,
                                 uint64_t tick)
{
    for (; tick > since; tick--)
        if (checker_relevancy(self, entity, tick) != VISIBLE && model_state_at(entity, tick)->alive)
            return true;
    return false;
}

static const char *apply_removal(checker *self, const model_entity *entity, const tw_change *change)
{
    reported_entity *reported = checker_reported(self, entity);
    for (uint32_t i = 0; i < MAX_COMPONENTS; i++)
        if (reported->component_ticks[i])
            return "ends an entity before its components are removed";
    if (change->kind == TW_DESPAWNED && model_state_at(entity, change->tick)->alive)
        return "despawns an entity that lives";
    if (change->kind == TW_LEFT_VIEW &&
        (checker_relevancy(self, entity, change->tick) == VISIBLE ||
         !was_ever_out_of_view(self, entity, reported->spawned_tick, change->tick)))
        return "says that an entity left the view, which it did not";
    *reported = (reported_entity){ .despawned = change->kind == TW_DESPAWNED };
    return NULL;
}

static const char *apply(checker *self, const model_entity *entity, const tw_change *change)
{
    reported_entity *reported = checker_reported(self, entity);
    if (change->tick < self->last_change.tick || change->tick < self->tick)
        return "goes back in time";
    if (reported->despawned || reported->present == (change->kind == TW_SPAWNED))
        return reported->present ? "spawns an entity twice" : "is of an entity that is not there";
    if (change->tick == self->last_change.tick && change->entity != self->last_change.entity &&
        traffic_overdrew(&self->sent, change->tick))
        return "shares a tick that ran into debt with another entity's";

    reported->changed_tick = change->tick;
    switch (change->kind) {
    case TW_SPAWNED:
        reported->present = true;
        reported->spawned_tick = reported->reparented_tick = change->tick;
        return checker_relevancy(self, entity, change->tick) ? NULL
                                                             : "shows an entity that is hidden";
    case TW_REPARENTED:
        if (model_state_at(entity, reported->reparented_tick)->parent ==
            model_state_at(entity, change->tick)->parent)
            return "is to the parent that it had";
        reported->reparented_tick = change->tick;
        return NULL;
    case TW_TELEPORTED:
        reported->teleported_tick = change->tick;
        return model_state_at(entity, change->tick)->teleported_tick ? NULL : "never happened";
    case TW_DESPAWNED:
    case TW_LEFT_VIEW:
        return apply_removal(self, entity, change);
    default:
        return apply_component(self, entity, change);
    }
}

bool checker_apply_change(checker *self, const tw_change *change, error *problem)
{
    const model_entity *entity = model_find(self->truth, change->entity);
    const char *fault = entity ? apply(self, entity, change) : "is of an entity that never was";
    self->last_change = *change;
    self->counts->changes++;
    return !fault || error_fail(problem, "had a change of kind %u on tick %u that %s", change->kind,
                                (unsigned)change->tick, fault);
}
