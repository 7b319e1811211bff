#include "tests/sim/random/witness.h"

#include <inttypes.h>

static bool blame(tw_entity entity, error *problem)
{
    return error_fail(problem, "entity %#" PRIx64 " %s", entity, problem->text);
}

static bool holds_what_it_was_told(witness *self, tw_client *client, error *problem)
{
    tw_column all;
    tw_client_column(client, NULL, &all);
    uint32_t told = 0;
    for (uint32_t i = 0; i < self->truth->count; i++)
        told += self->accounts[i].held;
    for (uint32_t i = 0; i < all.count; i++) {
        const actor *who = model_find(self->truth, all.entities[i]);
        if (!who || !witness_account(self, who)->held)
            return error_fail(problem, "entity %#" PRIx64 " is there unannounced", all.entities[i]);
    }
    return all.count == told ||
           error_fail(problem, "it lists %u entities, but was told of %u", all.count, told);
}

bool witness_check_poll(witness *self, tw_client *client, error *problem)
{
    const tw_client_status *status = tw_client_get_status(client);
    if (status->tick < self->tick)
        return error_fail(problem, "the mirror went back in time");
    if (status->mismatches)
        return error_fail(problem, "verifying says: %s", status->mismatch);

    bool news = status->tick != self->tick || (status->complete != 0) != self->complete;
    for (const tw_change *change; (change = tw_client_next_change(client)); news = true)
        if (!witness_take_change(self, change, problem))
            return blame(change->entity, problem);
    if (!news)
        return true;

    self->tick = status->tick;
    self->complete = status->complete;
    self->counts->complete_mirrors += self->complete;
    self->counts->ticks_held_back += ledger_at(&self->sent, self->tick).held_back;
    for (const actor *who = self->truth->actors; who < self->truth->actors + self->truth->count;
         who++)
        if (!witness_check_entity(self, client, who, problem))
            return blame(who->id, problem);
    return holds_what_it_was_told(self, client, problem);
}
