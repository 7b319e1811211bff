#include "server/hosting/host/host.h"

#include "common/cli/clock.h"
#include "server/hosting/host/host_journal.h"

#include <assert.h>

/* Messages pile up only while a session is stuck or paused. Past this, only a CLOSE is taken. */
enum { MAX_INBOX_BYTES = 8 << 20 };
enum { MAX_SERVICE_BYTES = 64 << 20, SHORT_REPLY_BYTES = 1024 };

/* A call must get its reply, so one that is too large for a full inbox gets a short one. */
static void take_reply(void *context, tw_entity call, const message *reply)
{
    session_host *self = context;
    control_writer writer = { 0 };
    message shortened;
    if (reply && reply->size > SHORT_REPLY_BYTES && self->service_bytes > MAX_SERVICE_BYTES) {
        reply_write(&writer, &(tw_reply){ call, TW_OUTCOME_UNKNOWN,
                                          .error = "the session is too far behind for the reply" });
        shortened = (message){ MESSAGE_REPLY, .data = writer.bytes.items, writer.bytes.count };
        reply = writer.out_of_memory ? NULL : &shortened;
    }
    size_t before = self->next_inbox.bytes.count;
    self->lost_message |= !reply || !message_batch_add(&self->next_inbox, reply);
    self->service_bytes += self->next_inbox.bytes.count - before;
    control_writer_free(&writer);
}

session_host *host_create(const char *name, const manager_config *config, const executor *pool,
                          const char *const *settings)
{
    session_host *self = calloc(1, sizeof *self);
    if (self && !runner_init(&self->runner, name, config, pool, settings)) {
        host_free(self);
        return NULL;
    }
    if (self) {
        memcpy(self->report.name, self->runner.name, sizeof self->report.name);
        self->caller = (service_caller){ self->report.name, take_reply, .context = self };
    }
    return self;
}

void host_free(session_host *self)
{
    runner_free(host_runner(self));
    loader_release(self->code);
    array_free(&self->saving.world.bytes);
    array_free(&self->saving.world.journal.secrets);
    message_batch_free(&self->next_inbox);
    map_free(&self->moved_logins);
    array_free(&self->packets.all);
    free(self);
}

session_runner *host_runner(session_host *self)
{
    assert(!self->with_worker && !self->runner.job_started_ns);
    return &self->runner;
}

double host_job_seconds(const session_host *self)
{
    uint64_t since_ns = self->runner.job_started_ns;
    return since_ns ? (double)(clock_now_ns() - since_ns) / 1e9 : 0;
}

host_report host_describe(const session_host *self)
{
    return self->report;
}

/* Replies and game messages do not count, so that a large one disconnects no player. */
static bool is_backed_up(const session_host *self)
{
    return self->next_inbox.bytes.count > self->service_bytes + MAX_INBOX_BYTES;
}

bool host_admit(session_host *self, const admission *request, error *refusal)
{
    if (host_is_closing(self))
        return error_fail_as(refusal, TW_CAUSE_ENDED, "the session is ending");
    if (is_backed_up(self) ||
        !join_write(&self->next_inbox, request->connection, request->time_us, &request->join))
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is too far behind to take a player");
    self->clients++;
    self->empty = false;
    return true;
}

bool host_deliver(session_host *self, const message *item)
{
    if (item->kind == MESSAGE_CLOSE || item->kind == MESSAGE_LOST) {
        assert(self->clients > 0);
        self->clients--;
        self->last_client_us = item->time_us;
        self->lost_message |= !message_batch_add(&self->next_inbox, item);
        return true;
    }
    /* Inputs and acknowledgements are repeated, so a paused session need not keep many. */
    if (item->kind == MESSAGE_UNRELIABLE && self->report.paused &&
        self->next_inbox.bytes.count > MAX_INBOX_BYTES / 64)
        return false;
    return !is_backed_up(self) && message_batch_add(&self->next_inbox, item);
}

bool host_deliver_game_message(session_host *self, const message *item, error *refusal)
{
    if (host_is_closing(self))
        return error_fail(refusal, "the session %s is ending", self->report.name);
    size_t before = self->next_inbox.bytes.count;
    if (self->service_bytes > MAX_SERVICE_BYTES / 2 || !message_batch_add(&self->next_inbox, item))
        return error_fail(refusal, "the session %s is too far behind", self->report.name);
    self->service_bytes += self->next_inbox.bytes.count - before;
    self->empty = false; /* so that it is not suspended before it has seen the message */
    host_journal_game_message(self, item);
    return true;
}

bool host_deliver_handoff(session_host *self, const handoff *contents)
{
    if (host_is_closing(self))
        return false;
    control_writer writer = { 0 };
    control_begin(&writer, "handoff", HANDOFF_KEYS);
    handoff_write(&writer, contents);
    message item = { MESSAGE_HANDOFF, .data = writer.bytes.items, writer.bytes.count };
    size_t before = self->next_inbox.bytes.count;
    self->lost_message |= writer.out_of_memory || !message_batch_add(&self->next_inbox, &item);
    self->service_bytes += self->next_inbox.bytes.count - before;
    self->empty = false;
    control_writer_free(&writer);
    host_journal_handoff(self, contents);
    return true;
}

void host_await_tick(session_host *self, host_request *request)
{
    if (self && self->with_worker && self->job.kind == JOB_TICK)
        requests_push(&self->after_tick, request);
    else
        request->done(request->context, NULL);
}

void host_lose_call(service_call *call)
{
    if (call->caller)
        take_reply(call->caller->context, call->id, NULL);
    service_call_fail(call, TW_FAILED, "out of memory");
}

void host_move_client(session_host *from, session_host *to)
{
    assert(from->clients > 0);
    from->clients--;
    from->last_client_us = clock_now_us();
    to->clients++;
}

void host_remember_login(session_host *self, uint64_t login)
{
    self->lost_message |= login && !map_put(&self->moved_logins, login, 0);
}

void host_forget_login(session_host *self, uint64_t login)
{
    if (host_has_login(self, login))
        map_remove(&self->moved_logins, login);
}

bool host_has_login(const session_host *self, uint64_t login)
{
    return login && map_get(&self->moved_logins, login) != MAP_ABSENT;
}

void host_finish_steps(session_host *self, const char *cause)
{
    error failure;
    error_set(&failure, "%s, after %u of %u ticks", cause, self->steps_run, self->steps_asked);
    bool is_complete = self->steps_run == self->steps_asked;
    self->steps = self->steps_asked = self->steps_run = 0;
    requests_finish(&self->after_steps, is_complete ? NULL : failure.text);
}

void host_keep(session_host *self)
{
    self->provisional = false;
}

void host_swap_inboxes(session_host *self)
{
    session_runner *runner = host_runner(self);
    message_batch used = runner->inbox;
    runner->inbox = self->next_inbox;
    self->next_inbox = used;
    message_batch_clear(&self->next_inbox);
    self->service_bytes = 0;
}
