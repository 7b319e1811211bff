#include "tests/simulation/checker.h"

#include <inttypes.h>

static bool name_entity(tw_entity id, error *problem)
{
    return error_fail(problem, "entity %#" PRIx64 " %s", id, problem->text);
}

static bool matches_its_changes(checker *self, tw_client *client, error *problem)
{
    tw_column all;
    tw_client_column(client, NULL, &all);
    uint32_t reported = 0;
    for (uint32_t i = 0; i < self->truth->count; i++)
        reported += self->reported[i].present;
    for (uint32_t i = 0; i < all.count; i++) {
        const model_entity *entity = model_find(self->truth, all.entities[i]);
        if (!entity || !checker_reported(self, entity)->present)
            return error_fail(problem, "entity %#" PRIx64 " is there unannounced", all.entities[i]);
    }
    return all.count == reported ||
           error_fail(problem, "it lists %u entities, but was told of %u", all.count, reported);
}

bool checker_check_poll(checker *self, tw_client *client, error *problem)
{
    const tw_client_status *status = tw_client_get_status(client);
    if (status->tick < self->tick)
        return error_fail(problem, "the mirror went back in time");
    if (status->mismatches)
        return error_fail(problem, "verifying says: %s", status->mismatch);

    bool updated = status->tick != self->tick || (status->complete != 0) != self->complete;
    for (const tw_change *change; (change = tw_client_next_change(client)); updated = true)
        if (!checker_apply_change(self, change, problem))
            return name_entity(change->entity, problem);
    if (!updated)
        return true;

    self->tick = status->tick;
    self->complete = status->complete;
    self->counts->complete_mirrors += self->complete;
    self->counts->sparse_mirrors += self->sent.options.snapshot_rate < self->sent.options.tick_rate;
    self->counts->idle_mirrors += traffic_at(&self->sent, self->tick).idle;
    self->counts->ticks_held_back += traffic_at(&self->sent, self->tick).held_back;
    for (const model_entity *entity = self->truth->entities;
         entity < self->truth->entities + self->truth->count; entity++)
        if (!checker_check_entity(self, client, entity, problem))
            return name_entity(entity->id, problem);
    return matches_its_changes(self, client, problem);
}
