/* Each entity in a mirror is whole: just as it was on one tick, with nothing private. That tick is
 * the newest if the mirror is complete or nothing could have held the entity's change back, and
 * otherwise the tick of its last change. */
#include "tests/sim/random/witness.h"

#define ROUNDING 1e-9

typedef struct comparison {
    witness *by;
    tw_client *client;
    const actor *who;
    bool owned; /* says the mirror */
} comparison;

/* A trajectory is read at the mirror's tick, so it can be held only against that. */
static bool values_agree(const comparison *self, const kind *of, const void *truth,
                         const void *shown, bool with_linear, error *problem)
{
    for (uint32_t i = 0; i < of->atoms.count; i++) {
        const atom *each = &of->atoms.items[i];
        const char *fault = NULL;
        if (!reaches(each->sync, self->owned)) {
            self->by->counts->private_values++;
            fault = atom_is_zero(each, shown) ? NULL : "private";
        } else if (with_linear || each->field->motion != TW_LINEAR) {
            fault = atom_distance(each, truth, shown) <= 1 + ROUNDING ? NULL : "wrong";
        }
        if (fault)
            return error_fail(problem, "has a %s value in %s at byte %u (type %u, off by %g steps)",
                              fault, of->description->name, each->offset, each->field->type,
                              atom_distance(each, truth, shown));
    }
    return true;
}

static bool component_agrees(const comparison *self, uint32_t number, uint64_t tick, error *problem)
{
    const kind *of = &self->by->truth->schema->kinds[number];
    if (!reaches(of->description->sync, true))
        return true;
    const char *name = of->description->name;
    const void *shown = tw_client_get_component(self->client, self->who->id, of->description);
    const void *truth = model_moment(self->who, tick)->values[number];
    uint64_t told_tick = witness_account(self->by, self->who)->component_ticks[number];
    if (!shown != !(truth && reaches(of->description->sync, self->owned)))
        return error_fail(problem, "%s %s", shown ? "should not have" : "lacks", name);
    if (!shown != !told_tick)
        return error_fail(problem, "gained or lost %s with no change to say so", name);
    if (!shown)
        return true;

    const void *told = model_moment(self->who, told_tick)->values[number];
    return values_agree(self, of, truth, shown, tick == self->by->tick, problem) &&
           (told == truth || (told && values_agree(self, of, told, shown, false, problem)) ||
            error_fail(problem, "has new values in %s with no change to say so", name));
}

static bool missed_teleport(const comparison *self, uint64_t tick)
{
    const account *told = witness_account(self->by, self->who);
    uint64_t teleported = model_moment(self->who, tick)->teleported_tick;
    if (teleported <= told->spawned_tick || teleported <= told->teleported_tick)
        return false;
    for (; tick > told->spawned_tick; tick--)
        if (witness_sight(self->by, self->who, tick) != SEEN)
            return false;
    return true;
}

static bool entity_agrees(const comparison *self, uint64_t tick, error *problem)
{
    const actor *parent = model_moment(self->who, tick)->parent;
    uint64_t told_tick = witness_account(self->by, self->who)->reparented_tick;
    if (witness_sight(self->by, self->who, tick) == UNSEEN)
        return error_fail(problem, "is there, though it is hidden or gone");
    if (witness_owns(self->by, model_moment(self->who, tick)) != self->owned)
        return error_fail(problem, "has the wrong owner");
    if (tw_client_parent(self->client, self->who->id) != (parent ? parent->id : 0))
        return error_fail(problem, "has the wrong parent");
    if (model_moment(self->who, told_tick)->parent != parent)
        return error_fail(problem, "has a new parent with no change to say so");
    if (missed_teleport(self, tick))
        return error_fail(problem, "teleported with no change to say so");
    for (uint32_t number = 0; number < self->by->truth->schema->count; number++)
        if (!component_agrees(self, number, tick, problem))
            return false;
    return true;
}

static bool values_surely_differ(const kind *of, const void *a, const void *b, bool owned)
{
    if (!a || !b)
        return a != b;
    for (uint32_t i = 0; a != b && i < of->atoms.count; i++) {
        const atom *each = &of->atoms.items[i];
        if (reaches(each->sync, owned) && each->field->motion != TW_LINEAR &&
            atom_distance(each, a, b) > 2 + ROUNDING)
            return true;
    }
    return false;
}

/* Whether the server cannot but have had news of it for this client on the tick. */
static bool made_news(const witness *self, const actor *who, uint64_t tick)
{
    sight before = witness_sight(self, who, tick - 1);
    sight after = witness_sight(self, who, tick);
    if (before != SEEN || after != SEEN)
        return before != after && before != IN_MARGIN && after != IN_MARGIN;

    const moment *was = model_moment(who, tick - 1);
    const moment *now = model_moment(who, tick);
    bool owned = witness_owns(self, now);
    if (was->parent != now->parent || witness_owns(self, was) != owned)
        return true;
    for (uint32_t i = 0; i < self->truth->schema->count; i++) {
        const kind *each = &self->truth->schema->kinds[i];
        if (reaches(each->description->sync, owned) &&
            values_surely_differ(each, was->values[i], now->values[i], owned))
            return true;
    }
    return false;
}

/* If a tick was one packet, a client that has heard of it has all its news, whatever was lost. */
static bool must_be_current(witness *self, const actor *who)
{
    if (self->complete)
        return true;
    ledger_line line = ledger_at(&self->sent, self->tick);
    bool unblocked = line.packets == 1 && !line.held_back && made_news(self, who, self->tick);
    self->counts->unblocked_changes += unblocked;
    return unblocked;
}

bool witness_check_entity(witness *self, tw_client *client, const actor *who, error *problem)
{
    const account *told = witness_account(self, who);
    bool current = must_be_current(self, who);
    if (!told->held)
        return !current || witness_sight(self, who, self->tick) != SEEN ||
               error_fail(problem, "is missing");

    self->counts->whole_entities++;
    comparison with = { self, client, who, tw_client_owns(client, who->id) };
    uint64_t tick = current ? self->tick : told->changed_tick;
    /* Passing to another owner need not make a change, so it may have come on any tick since. */
    if (witness_owns(self, model_moment(who, tick)) != with.owned)
        while (tick < self->tick && !entity_agrees(&with, tick, problem))
            tick++;
    return entity_agrees(&with, tick, problem);
}
