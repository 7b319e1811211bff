#include "server/session/clients/requests.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "protocol/codec/request.h"
#include "server/ecs/host.h"

enum { TIMEOUT_SECONDS = 30, ID_BITS = 52 /* so that a double holds any id */ };

/* A save may hold the id of a request from an earlier run, which must not name one of this run. */
void requests_init(session *self)
{
    self->requests.first_id = 1 + (random_mix(self->config.run) >> (64 - ID_BITS));
}

static const control_writer *encode(session *self, const player_slot *to, const event *contents)
{
    bool trims = features_have(to->subscription.features, FEATURE_LISTS);
    (trims ? event_put_trimmed : event_put)(&self->events.encoded,
                                            &session_catalog(self)->events[FROM_SERVER], contents);
    return &self->events.encoded;
}

/* `contents` is optional. Returns whether the client will get the answer. */
static bool end_request(session *self, open_request *open, answer *given, const event *contents)
{
    const player_slot *slot = open ? slots_by_player(&self->slots, open->player) : NULL;
    bool is_awaited = slot && slot->login == open->login && slot->epoch == open->epoch;
    if (is_awaited) {
        given->request = open->number;
        given->tick = session_snapshot_tick(self, self->tick);
        answer_put(&self->writer, given, contents ? encode(self, slot, contents) : NULL);
        if (!events_queue_for_login(self, slot))
            return false;
        if (given->kind != ANSWER_MISSING) /* whose text is not the game's, and may be reworded */
            hashes_add_event(&self->hashes, slot->player, &self->writer);
    }
    if (open)
        open->player = 0;
    return is_awaited;
}

bool tw_request_answer(tw_world *world, uint64_t request, const tw_component *kind,
                       const void *data)
{
    session *self = session_of(world, __func__);
    event contents;
    if (!self || (kind && !events_capture(self, __func__, kind, data, &contents)))
        return false;
    return end_request(self, open_requests_find(&self->requests, request),
                       &(answer){ .kind = ANSWER_GIVEN }, kind ? &contents : NULL);
}

bool tw_request_refuse(tw_world *world, uint64_t request, const char *reason)
{
    session *self = session_of(world, __func__);
    if (!self)
        return false;
    answer refusal = { .kind = ANSWER_REFUSED };
    reason = reason ? reason : "the game refused the request";
    text_copy_printable(refusal.reason.text, sizeof refusal.reason.text, reason, strlen(reason));
    return end_request(self, open_requests_find(&self->requests, request), &refusal, NULL);
}

void requests_expire(session *self)
{
    open_requests *requests = &self->requests;
    if (!requests->all.count)
        return;
    requests->now_s += tw_world_dt(self->world);
    for (open_request *oldest; (oldest = open_requests_oldest(requests)) &&
                               requests->now_s - oldest->began_s > TIMEOUT_SECONDS;) {
        answer missing = { .kind = ANSWER_MISSING };
        error_set(&missing.reason, "the game did not answer within %d seconds", TIMEOUT_SECONDS);
        if (!end_request(self, oldest, &missing, NULL) && oldest->player)
            return; /* this tick can send no more events */
    }
}
