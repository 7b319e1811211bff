#include "server/services/services.h"

#include "common/cli/clock.h"
#include "common/cli/log.h"

#include <assert.h>

/* Of calls under way, and of their requests. One session may have a quarter of the daemon's. */
enum { MAX_CALLS = 16384, MAX_BYTES = 128 << 20, SESSION_SHARE = 4 };

enum { CLOSE_TIMEOUT_MS = 5000 };

struct services {
    ARRAY(service *) all;
    service_call *oldest, *newest;
    uint32_t under_way;
    size_t bytes_under_way;
    bool closing;
    uv_timer_t close_timer;

    uv_async_t finished_signal;
    uv_mutex_t lock; /* of `finished` */
    call_queue finished;
};

/* Finishing. */

void service_call_finish(service_call *call, const tw_reply *reply)
{
    services *owner = call->owner;
    tw_reply addressed = *reply;
    addressed.call = call->id;
    call->outcome = reply->outcome;
    reply_write(&call->reply, &addressed);

    /* Signalled under the lock, since the loop may close the handle once it has the last call. */
    uv_mutex_lock(&owner->lock);
    call_queue_push(&owner->finished, call);
    uv_async_send(&owner->finished_signal);
    uv_mutex_unlock(&owner->lock);
}

void service_call_fail(service_call *call, enum tw_outcome outcome, const char *format, ...)
{
    error cause;
    FORMAT_ARGUMENTS(cause.text, format);
    service_call_finish(call, &(tw_reply){ .outcome = outcome, .error = cause.text });
}

/* A failure that a game hears of is the game's to log. */
static void log_failure(const service_call *call, bool is_heard)
{
    log_level level = is_heard ? LOG_DEBUG : LOG_WARNING;
    control_message parsed;
    if (call->outcome == TW_SUCCEEDED || !log_is_enabled(level) ||
        !control_parse(&parsed, call->reply.bytes.items, call->reply.bytes.count, &(error){ 0 }))
        return;
    log_about(call->session, level, "session %s: a call failed%s: %s", call->session,
              call->caller ? "" : " after its world stopped", call_text_at(&parsed, "error"));
    control_free(&parsed);
}

static void uncount(services *self, service_call *call)
{
    *(call->older ? &call->older->newer : &self->oldest) = call->newer;
    *(call->newer ? &call->newer->older : &self->newest) = call->older;
    self->under_way--;
    self->bytes_under_way -= call->size;
    if (call->caller) {
        call->caller->under_way--;
        call->caller->bytes_under_way -= call->size;
    }
    if (call->kind) {
        call->kind->under_way--;
        call->kind->finished[call->outcome]++;
        call->kind->total_us += clock_now_us() - call->started_us;
    }
}

static void deliver_finished(services *self)
{
    uv_mutex_lock(&self->lock);
    call_queue finished = self->finished;
    self->finished = (call_queue){ 0 };
    uv_mutex_unlock(&self->lock);

    for (service_call *call; (call = call_queue_pop(&finished)); free(call)) {
        uncount(self, call);
        message reply = control_as_message(&call->reply);
        reply.kind = MESSAGE_REPLY;
        log_failure(call, call->caller && call->id);
        if (call->caller && call->id)
            call->caller->on_reply(call->caller->context, call->id,
                                   call->reply.out_of_memory ? NULL : &reply);
        control_writer_free(&call->reply);
        control_free(&call->request);
    }
}

/* Closing. */

static void on_signal_closed(uv_handle_t *signal)
{
    services *self = signal->data;
    uv_mutex_destroy(&self->lock);
    array_free(&self->all);
    free(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    services *self = timer->data;
    uv_close((uv_handle_t *)&self->finished_signal, on_signal_closed);
}

static void destroy_all(uv_timer_t *timer)
{
    services *self = timer->data;
    for (service_call *call = self->oldest; call; call = call->newer)
        call->kind = NULL;
    while (self->all.count) {
        service *last = self->all.items[--self->all.count];
        last->destroy(last);
    }
    deliver_finished(self);
    assert(!self->under_way);
    self->closing = false;
    uv_close((uv_handle_t *)timer, on_timer_closed);
}

void services_close(services *self)
{
    self->closing = true;
    uv_timer_start(&self->close_timer, destroy_all, self->under_way ? CLOSE_TIMEOUT_MS : 0, 0);
}

static void on_finished(uv_async_t *signal)
{
    services *self = signal->data;
    deliver_finished(self);
    if (self->closing && !self->under_way)
        services_close(self);
}

/* Starting. */

service *services_find(const services *self, const char *name)
{
    for (uint32_t i = 0; i < self->all.count; i++)
        if (strcmp(self->all.items[i]->name, name) == 0)
            return self->all.items[i];
    return NULL;
}

static service_call *read_call(const message *item)
{
    service_call *call = calloc(1, sizeof *call + item->size);
    if (!call)
        return NULL;
    call->size = item->size;
    memcpy(call->bytes, item->data, item->size);
    if (!control_parse(&call->request, call->bytes, call->size, &(error){ 0 })) {
        free(call);
        return NULL;
    }
    control_get_number(&call->request.root, "id", UINT64_MAX, &call->id);
    return call;
}

static void count(services *self, service_caller *caller, service_call *call)
{
    snprintf(call->session, sizeof call->session, "%s", caller->name);
    call->owner = self;
    call->caller = caller;
    call->started_us = clock_now_us();
    call->kind = services_find(self, call_get_text(&call->request, &call->request.root, "type"));
    call->older = self->newest;
    *(self->newest ? &self->newest->newer : &self->oldest) = call;
    self->newest = call;
    self->under_way++;
    self->bytes_under_way += call->size;
    caller->under_way++;
    caller->bytes_under_way += call->size;
    if (call->kind)
        call->kind->under_way++;
}

static bool check_limits(const char *whose, uint32_t calls, size_t bytes, uint32_t share,
                         error *refusal)
{
    return (calls <= MAX_CALLS / share && bytes <= MAX_BYTES / share) ||
           error_fail(refusal, "the %s has too many calls under way (its limit is %u, of %u MiB)",
                      whose, MAX_CALLS / share, (MAX_BYTES >> 20) / share);
}

static bool may_start(const services *self, const service_call *call, error *refusal)
{
    const service_caller *caller = call->caller;
    return call->kind->is_unlimited || caller->is_unlimited ||
           (check_limits("session", caller->under_way, caller->bytes_under_way, SESSION_SHARE,
                         refusal) &&
            check_limits("daemon", self->under_way, self->bytes_under_way, 1, refusal));
}

static void start(services *self, service_caller *caller, service_call *call)
{
    error refusal;
    count(self, caller, call);
    if (!call->kind)
        service_call_fail(call, TW_FAILED, "this build of the daemon has no %s service",
                          call_text_at(&call->request, "type"));
    else if (may_start(self, call, &refusal))
        call->kind->start(call->kind, call);
    else
        service_call_fail(call, TW_FAILED, "%s", refusal.text);
}

void services_call(services *self, service_caller *caller, const message *item)
{
    service_call *call = read_call(item);
    if (call)
        start(self, caller, call);
    else
        caller->on_reply(caller->context, 0, NULL);
}

void services_start(services *self, service_caller *caller, const message_batch *calls)
{
    message item;
    for (size_t cursor = 0; message_batch_next(calls, &cursor, &item);) {
        assert(item.kind == MESSAGE_CALL);
        services_call(self, caller, &item);
    }
}

void services_forget(services *self, service_caller *caller)
{
    for (service_call *call = self->oldest; call && caller->under_way; call = call->newer) {
        if (call->caller == caller) {
            call->caller = NULL;
            caller->under_way--;
        }
    }
}

services *services_create(uv_loop_t *loop, error *problem)
{
    services *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    /* None of these fails on Linux, where the loop has made the descriptor that they need. */
    uv_mutex_init(&self->lock);
    uv_async_init(loop, &self->finished_signal, on_finished);
    uv_timer_init(loop, &self->close_timer);
    self->finished_signal.data = self->close_timer.data = self;
    return self;
}

bool services_add(services *self, service *added, error *problem)
{
    if (added && !array_push(&self->all, added)) {
        added->destroy(added);
        return error_fail(problem, "out of memory");
    }
    return added;
}

const service *services_at(const services *self, uint32_t index)
{
    return index < self->all.count ? self->all.items[index] : NULL;
}

const service_call *services_oldest_call(const services *self)
{
    return self->oldest;
}
