/* Changes come in an order that makes sense, once each, and only for a reason. */
#include "tests/sim/random/witness.h"

static uint32_t number_of(const witness *self, const tw_component *component)
{
    uint32_t number = 0;
    while (number < self->truth->schema->count && self->truth->schema->all[number] != component)
        number++;
    return number;
}

static bool could_differ(const witness *self, const actor *who, uint32_t number, uint64_t since,
                         uint64_t tick)
{
    const moment *before = model_moment(who, since);
    for (const moment *at = model_moment(who, tick); at != before; at = at->older)
        if (at->values[number] != before->values[number] || at->owner != before->owner)
            return true;
    return self->truth->schema->kinds[number].has_linear;
}

/* Each of these gives what is wrong with the change, or NULL. */

static const char *take_component(witness *self, const actor *who, const tw_change *change)
{
    uint32_t number = number_of(self, change->component);
    if (number == self->truth->schema->count)
        return "names a component that is not the client's";
    uint64_t *last = &witness_account(self, who)->component_ticks[number];
    if ((change->kind == TW_ADDED) != (*last == 0))
        return *last ? "adds a component that is there" : "is of a component that is not there";
    if (*last == change->tick)
        return "is the second of its component on one tick";
    if (change->kind == TW_CHANGED && !could_differ(self, who, number, *last, change->tick))
        return "is of a component that did not change";
    *last = change->kind == TW_REMOVED ? 0 : change->tick;
    return NULL;
}

static bool was_ever_out_of_view(const witness *self, const actor *who, uint64_t since,
                                 uint64_t tick)
{
    for (; tick > since; tick--)
        if (witness_sight(self, who, tick) != SEEN && model_moment(who, tick)->alive)
            return true;
    return false;
}

static const char *take_end(witness *self, const actor *who, const tw_change *change)
{
    account *told = witness_account(self, who);
    for (uint32_t i = 0; i < MAX_KINDS; i++)
        if (told->component_ticks[i])
            return "ends an entity before its components are removed";
    if (change->kind == TW_DESPAWNED && model_moment(who, change->tick)->alive)
        return "despawns an entity that lives";
    if (change->kind == TW_LEFT_VIEW &&
        (witness_sight(self, who, change->tick) == SEEN ||
         !was_ever_out_of_view(self, who, told->spawned_tick, change->tick)))
        return "says that an entity left the view, which it did not";
    *told = (account){ .despawned = change->kind == TW_DESPAWNED };
    return NULL;
}

static const char *take(witness *self, const actor *who, const tw_change *change)
{
    account *told = witness_account(self, who);
    if (change->tick < self->last_change.tick || change->tick < self->tick)
        return "goes back in time";
    if (told->despawned || told->held == (change->kind == TW_SPAWNED))
        return told->held ? "spawns an entity twice" : "is of an entity that is not there";
    if (change->tick == self->last_change.tick && change->entity != self->last_change.entity &&
        ledger_ran_into_debt(&self->sent, change->tick))
        return "shares a tick that ran into debt with another entity's";

    told->changed_tick = change->tick;
    switch (change->kind) {
    case TW_SPAWNED:
        told->held = true;
        told->spawned_tick = told->reparented_tick = change->tick;
        return witness_sight(self, who, change->tick) ? NULL : "shows an entity that is hidden";
    case TW_REPARENTED:
        if (model_moment(who, told->reparented_tick)->parent ==
            model_moment(who, change->tick)->parent)
            return "is to the parent that it had";
        told->reparented_tick = change->tick;
        return NULL;
    case TW_TELEPORTED:
        told->teleported_tick = change->tick;
        return model_moment(who, change->tick)->teleported_tick ? NULL : "never happened";
    case TW_DESPAWNED:
    case TW_LEFT_VIEW:
        return take_end(self, who, change);
    default:
        return take_component(self, who, change);
    }
}

bool witness_take_change(witness *self, const tw_change *change, error *problem)
{
    const actor *who = model_find(self->truth, change->entity);
    const char *fault = who ? take(self, who, change) : "is of an entity that never was";
    self->last_change = *change;
    self->counts->changes++;
    return !fault || error_fail(problem, "had a change of kind %u on tick %u that %s", change->kind,
                                (unsigned)change->tick, fault);
}
