#include "server/store/store.h"

#include "common/base/text.h"
#include "common/cli/clock.h"
#include "common/cli/log.h"
#include "server/calls/store_call.h"
#include "server/services/call_inbox.h"
#include "server/store/fair_queue.h"
#include "server/store/group.h"
#include "server/store/operations/daemons.h"
#include "server/store/operations/operations.h"

#include <assert.h>
#include <poll.h>
#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <uv.h>

enum { WARNING_PERIOD_US = 10 * 1000 * 1000 };

typedef struct store {
    service base;
    store_address address;
    bool has_thread;
    uv_thread_t thread;
    int wakeup; /* an eventfd, while it has the thread */
    call_inbox inbox;
    notice_handler *on_notice;
    void *notice_context;

    /* The thread's own, once it runs. */
    database *db;        /* NULL until it has been opened */
    call_queue renewals; /* they go first, or a backlog of other calls would cost the lease */
    fair_queue waiting;
    uint64_t next_warning_us;
} store;

/* The thread. */

/* False once the store is stopping. */
static bool take_incoming(store *self)
{
    call_queue incoming;
    bool is_open = call_inbox_take(&self->inbox, &incoming);
    for (service_call *call; (call = call_queue_pop(&incoming));) {
        if (operations_find(&call->request)->run == daemons_renew)
            call_queue_push(&self->renewals, call);
        else if (!fair_queue_push(&self->waiting, call))
            service_call_fail(call, TW_FAILED, "out of memory");
    }
    return is_open;
}

static service_call *pop_call(store *self)
{
    return self->renewals.first ? call_queue_pop(&self->renewals) : fair_queue_pop(&self->waiting);
}

static service_call *next_call(void *context)
{
    store *self = context;
    take_incoming(self);
    return pop_call(self);
}

static void warn(store *self, const error *problem)
{
    if (clock_now_us() < self->next_warning_us)
        return;
    self->next_warning_us = clock_now_us() + WARNING_PERIOD_US;
    log_warning("calls to the store are failing: %s", problem->text);
}

static void serve(store *self, service_call *call)
{
    error problem;
    if (!self->db && !store_address_open(&self->address, &self->db, &problem)) {
        warn(self, &problem);
        service_call_fail(call, TW_FAILED, "%s", problem.text);
        return;
    }
    group_run(self->db, call, &self->waiting, next_call, self);
    if (!database_ok(self->db))
        warn(self, &self->db->problem);
}

static void take_notices_and_wait(store *self)
{
    int socket = self->db ? database_listen(self->db, self->on_notice, self->notice_context) : -1;
    struct pollfd events[] = { { self->wakeup, .events = POLLIN }, { socket, .events = POLLIN } };
    bool is_idle = !self->renewals.first && !self->waiting.first;
    if (is_idle && poll(events, COUNT_OF(events), -1) > 0 && events[0].revents)
        eventfd_read(self->wakeup, &(eventfd_t){ 0 });
}

static void run(void *context)
{
    store *self = context;
    /* Waking such a thread takes no core from the loop, which has a tick's packets to send. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){ 0 });
    service_call *call;
    for (; take_incoming(self); take_notices_and_wait(self))
        if ((call = pop_call(self)))
            serve(self, call);
    while ((call = pop_call(self)))
        service_call_fail(call, TW_FAILED, "the daemon stopped before the store got to the call");
}

/* The loop's side. */

/* Without keys or values, which may be private. */
static void summarise(service_call *call, const store_operation *operation)
{
    control_message *request = &call->request;
    const msgpack_object *steps = control_find(&request->root, "steps", MSGPACK_OBJECT_ARRAY);
    bool has_steps = steps && steps->via.array.size;
    char line[sizeof call->summary];
    snprintf(line, sizeof line, "%s%s%s", operation->name, has_steps ? " " : "",
             has_steps ? call_get_text(request, steps->via.array.ptr, "collection") : "");
    text_copy_printable(call->summary, sizeof call->summary, line, strlen(line));
}

static bool start_thread(store *self)
{
    self->wakeup = eventfd(0, EFD_CLOEXEC);
    if (self->wakeup >= 0 && uv_thread_create(&self->thread, run, self) == 0)
        return true;
    close(self->wakeup);
    return false;
}

static void start(service *base, service_call *call)
{
    store *self = (store *)base;
    const store_operation *operation = operations_find(&call->request);
    if (!operation) {
        service_call_fail(call, TW_FAILED, "the store has no such operation");
        return;
    }
    summarise(call, operation);
    self->has_thread = self->has_thread || start_thread(self);
    if (!self->has_thread) {
        service_call_fail(call, TW_FAILED, "cannot start the store's thread");
        return;
    }
    if (call_inbox_put(&self->inbox, call))
        eventfd_write(self->wakeup, 1);
}

uint64_t store_join_fleet(service *base, uint32_t lease_ms, notice_handler *on_notice,
                          void *context, error *problem)
{
    store *self = (store *)base;
    assert(self->db->is_shared && !self->has_thread);
    self->on_notice = on_notice;
    self->notice_context = context;
    if (!daemons_join(self->db, lease_ms))
        error_set(problem, "cannot join the fleet: %s", self->db->problem.text);
    return self->db->daemon;
}

static void destroy(service *base)
{
    store *self = (store *)base;
    if (self->has_thread) {
        call_inbox_close(&self->inbox);
        eventfd_write(self->wakeup, 1);
        uv_thread_join(&self->thread);
        close(self->wakeup);
    }
    if (self->db && self->db->daemon)
        daemons_leave(self->db); /* or else the others revoke its lease */
    database_close(self->db);
    free(self);
}

service *store_create(const char *address, const char *state_dir, error *problem)
{
    store *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->base = (service){ STORE_SERVICE, start, .destroy = destroy };
    self->inbox = CALL_INBOX_EMPTY;
    if (store_address_parse(&self->address, address, state_dir, problem) &&
        store_address_open_existing(&self->address, &self->db, problem))
        return &self->base;
    destroy(&self->base);
    return NULL;
}
