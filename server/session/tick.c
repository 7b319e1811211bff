/* One tick of a session, from its inbox to its outbox. */
#include "common/base/validate.h"
#include "server/ecs/host.h"
#include "server/session/calls/replies.h"
#include "server/session/clients/inputs.h"
#include "server/session/clients/payloads.h"
#include "server/session/clients/requests.h"
#include "server/session/inbox.h"
#include "server/session/players/entry.h"
#include "server/session/players/eviction.h"
#include "server/session/players/players.h"
#include "server/session/players/waiting_logins.h"
#include "server/session/replay/observations.h"
#include "server/session/replay/recording.h"
#include "server/session/timers.h"
#include "server/session/transfers/characters.h"
#include "server/session/transfers/handoffs.h"
#include "server/session/working_sets.h"

/* Adds the time since `since_ns` to `total_ns`, and returns the time now. */
static uint64_t lap(const session *self, uint64_t since_ns, uint64_t *total_ns)
{
    uint64_t now_ns = self->config.stopwatch_ns ? self->config.stopwatch_ns() : 0;
    if (total_ns)
        *total_ns += now_ns - since_ns;
    return now_ns;
}

static void send_to_clients(session *self, uint64_t now_us)
{
    requests_expire(self);
    events_prepare(self);
    if (!self->steps.is_replaying)
        self->out_of_memory |=
            !replication_tick(self->replicator, now_us, session_is_sending(self), self->outbox);
    events_send(self);
    payloads_send(self, now_us);
}

static bool run_tick(session *self, uint64_t now_us, const message_batch *inbox, error *problem)
{
    uint64_t mark_ns = lap(self, 0, NULL);
    working_set_prefetch(&self->replication_lines);
    if (self->steps.is_replaying)
        observations_apply_bad_packets(self);
    else
        inbox_read_packets(self, inbox);
    mark_ns = lap(self, mark_ns, &self->replication_ns);

    working_set_prefetch(&self->game_lines);
    if (!self->has_ticked) {
        handoffs_drop_stale_copies(self, inbox);
        replies_give_up_restored(self);
    }
    self->has_ticked = true;
    inbox_read_control(self, inbox);
    waiting_logins_check(self);
    timers_run(self);
    /* Backwards, because the last slot takes the place of one that is freed. */
    for (uint32_t i = self->slots.all.count; i-- > 0;) {
        player_slot *slot = self->slots.all.items[i];
        if (!eviction_check(self, slot) && slot->state == SLOT_CONNECTED)
            entry_send_welcome(self, slot);
    }
    players_despawn_owned(self);
    inputs_apply(self);
    if (!ecs_step(self->world))
        return error_fail(problem, "%s", self->last_error.text);
    players_remove_unkept(self);
    players_despawn_owned(self);
    characters_autosave_due(self);
    rewind_record(self);
    mark_ns = lap(self, mark_ns, &self->game_ns);
    if (self->stage == STAGE_BROKEN)
        return error_fail(problem, "%s", self->end_reason.text);

    send_to_clients(self, now_us);
    working_sets_refresh(self);
    lap(self, mark_ns, &self->replication_ns);
    self->tick++;
    VALIDATE(slots_validate(&self->slots, self->steps.is_replaying));
    return true;
}

bool session_tick(session *self, uint64_t now_us, const message_batch *inbox, message_batch *outbox,
                  error *problem)
{
    assert(!self->outbox); /* no other thread is in a tick */
    self->outbox = outbox;
    if (steps_are_recorded(&self->steps))
        recording_begin_tick(self, inbox);
    location_enter(self->config.location, &(location_scope){ self->world, .is_tick = true });
    bool ticked = true;
    if (self->stage == STAGE_ENDED) {
        eviction_close_all(self, inbox);
    } else if (!run_tick(self, now_us, inbox, problem)) {
        ticked = false;
    } else if (self->stage == STAGE_ENDING) {
        session_set_stop_reason(self, TW_STOP_ENDED);
        eviction_close_all(self, &(message_batch){ 0 });
        self->stage = STAGE_ENDED;
    }
    location_leave(self->config.location);
    self->outbox = NULL;
    if (ticked)
        recording_end_step(self);
    if (ticked && !self->out_of_memory)
        return true;
    session_set_stop_reason(self, TW_STOP_FAILED);
    return ticked && error_fail(problem, "out of memory");
}
