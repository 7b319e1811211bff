#include "server/session/clients/requests.h"

#include "common/base/random.h"
#include "common/base/text.h"
#include "protocol/codec/request.h"
#include "server/ecs/host.h"

#include <inttypes.h>

/* Longer than a quick match waits by default, so that a request can be answered with its result. */
enum { TIMEOUT_SECONDS = 60 };

/* Ids have 52 bits, so a double holds them, and no tick or count can pass for one. */
enum { ID_BITS = 52 };
static const uint64_t LOWEST_ID = (uint64_t)1 << (ID_BITS - 1);

/* A save may hold the id of a request from an earlier run, which must not name one of this run. */
void requests_init(session *self)
{
    self->requests.first_id = LOWEST_ID | random_mix(self->config.run) >> (64 - ID_BITS);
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

static bool check_id(tw_world *world, uint64_t request)
{
    return !request || request >= LOWEST_ID ||
           ecs_fail(world,
                    "%" PRIu64 " is not a request: pass the event's `request`, which is the fourth "
                    "argument of a handler in Lua, and keep it only in 64 bits",
                    request);
}

bool tw_request_answer(tw_world *world, uint64_t request, const tw_component *kind,
                       const void *data)
{
    session *self = session_of(world, __func__);
    event contents;
    if (!self || !check_id(world, request) ||
        (kind && !events_capture(self, __func__, kind, data, &contents)))
        return false;
    return end_request(self, open_requests_find(&self->requests, request),
                       &(answer){ .kind = ANSWER_GIVEN }, kind ? &contents : NULL);
}

bool tw_request_refuse(tw_world *world, uint64_t request, const char *reason)
{
    session *self = session_of(world, __func__);
    if (!self || !check_id(world, request))
        return false;
    answer refusal = { .kind = ANSWER_REFUSED };
    reason = reason ? reason : "the game refused the request";
    text_copy_printable(refusal.reason.text, sizeof refusal.reason.text, reason, strlen(reason));
    return end_request(self, open_requests_find(&self->requests, request), &refusal, NULL);
}

/* Only the first, since a client could otherwise fill the log. */
static void warn_of_first_expiry(session *self)
{
    if (!self->has_expired_request)
        session_log(self, SESSION_WARNING,
                    "the game has left a request unanswered; any others are not logged");
    self->has_expired_request = true;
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
        if (end_request(self, oldest, &missing, NULL))
            warn_of_first_expiry(self);
        else if (oldest->player)
            return; /* this tick can send no more events */
    }
}
