#include "server/hosting/session_service.h"
#include "common/cli/clock.h"

#include "server/calls/game_message.h"
#include "server/hosting/fleet/ownership.h"
#include "server/hosting/fleet/placement.h"
#include "server/hosting/fleet/remote_calls.h"
#include "server/hosting/scheduling/scheduler.h"
#include "server/services/private_name.h"

enum { MAX_VALUE_BYTES = 64 << 10, MAX_TOPIC_BYTES = 255 };

typedef struct session_service {
    service base;
    session_manager *manager;
    control_writer writer;
} session_service;

/* In a fleet, a call is first routed to the daemon that is to handle it. */
static bool needs_routing(const session_service *self, const service_call *call)
{
    return self->manager->router && !control_get_flag(&call->request.root, "routed");
}

static bool is_for_client(const service_call *call)
{
    return control_get_flag(&call->request.root, "for_client");
}

static uint64_t guest_address_of(const service_call *call)
{
    return call_get_number(&call->request.root, "guest_address");
}

static void fail_as_conflict(service_call *call, const char *cause)
{
    service_call_finish(call,
                        &(tw_reply){ .outcome = TW_FAILED, .error = cause, .conflict = true });
}

static void fail_as_unplaced(service_call *call, const tw_reply *failure)
{
    tw_reply reply = *failure;
    reply.status = 0;
    service_call_finish(call, &reply);
}

/* Creating. */

typedef struct creation {
    host_request request;
    service_call *call;
    char name[TW_MAX_NAME + 1];
} creation;

/* A world job runs only once its session has started. */
static bool do_nothing(void *context, session_runner *runner)
{
    (void)context, (void)runner;
    return true;
}

static void on_started(void *context, const char *failure)
{
    creation *self = context;
    if (failure && is_for_client(self->call))
        service_call_fail(self->call, TW_FAILED,
                          "the session did not start; the server's log says why");
    else if (failure)
        service_call_fail(self->call, TW_FAILED, "the session %s did not start: %s", self->name,
                          failure);
    else
        service_call_finish(self->call,
                            &(tw_reply){ .body = self->name, .body_size = strlen(self->name) });
    free(self);
}

static bool choose_name(service_call *call, char name[TW_MAX_NAME + 1], error *problem)
{
    snprintf(name, TW_MAX_NAME + 1, "%s", private_name_make().text);
    if (!control_find(&call->request.root, "session", MSGPACK_OBJECT_STR))
        return true;
    snprintf(name, TW_MAX_NAME + 1, "%s", call_text_at(&call->request, "session"));
    return manager_check_name(call_text_at(&call->request, "session"), problem);
}

static void on_placed(void *context, uint64_t daemon, const tw_reply *failure)
{
    (void)daemon;
    creation *self = context;
    if (!failure) {
        on_started(self, NULL);
        return;
    }
    fail_as_unplaced(self->call, failure);
    free(self);
}

/* In a fleet, a conflict tells the caller to look for the session's daemon again. */
static session_host *find_or_create(session_manager *manager, const creation *wanted,
                                    const char *const *settings, error *problem)
{
    session_host *host = manager_find(manager, wanted->name);
    if (host && manager->router && (host->successor || host_is_closing(host))) {
        error_set(problem, "the session %s is stopping", wanted->name);
        return NULL;
    }
    host_origin origin = is_for_client(wanted->call) ? ORIGIN_JOIN : ORIGIN_GAME;
    if (!host && (host = host_table_create(manager, wanted->name, settings, origin, problem))) {
        host->guest_address = guest_address_of(wanted->call);
        scheduler_create(host);
    }
    if (!host && manager->net && manager->fleet)
        ownership_decline(manager->fleet, wanted->name);
    return host;
}

/* This is no conflict, since asking again would not help. */
static bool refuse_guest(session_manager *manager, const creation *wanted)
{
    error refusal;
    if (manager_find(manager, wanted->name) ||
        host_table_check_guest(manager, guest_address_of(wanted->call), &refusal))
        return false;
    if (manager->net && manager->fleet)
        ownership_decline(manager->fleet, wanted->name);
    service_call_fail(wanted->call, TW_FAILED, "%s", refusal.text);
    return true;
}

static void create_here(session_manager *manager, creation *wanted, const char *const *settings)
{
    if (refuse_guest(manager, wanted)) {
        free(wanted);
        return;
    }
    error problem;
    bool is_taken = control_get_flag(&wanted->call->request.root, "only_new") &&
                    (manager_find(manager, wanted->name) ||
                     host_table_check_exists(manager, wanted->name, &problem));
    session_host *host = is_taken ? NULL : find_or_create(manager, wanted, settings, &problem);
    if (!host) {
        if (is_taken || manager->router)
            fail_as_conflict(wanted->call, is_taken ? "the name is taken" : problem.text);
        else
            service_call_fail(wanted->call, TW_FAILED, "%s", problem.text);
        free(wanted);
        return;
    }
    /* Players are on their way, so one that stands empty starts its timeout again. */
    host->empty = false;
    host->last_client_us = clock_now_us();
    host_run_job(host, &wanted->request);
}

static bool create(session_service *self, service_call *call, error *problem)
{
    char name[TW_MAX_NAME + 1];
    const char *const *settings = call_get_texts(&call->request, &call->request.root, "settings");
    if (!choose_name(call, name, problem))
        return false;
    creation *wanted = call->request.out_of_memory ? NULL : malloc(sizeof *wanted);
    if (!wanted)
        return error_fail(problem, "out of memory");
    *wanted = (creation){ { do_nothing, on_started, .context = wanted }, .call = call };
    memcpy(wanted->name, name, sizeof name);
    snprintf(call->summary, sizeof call->summary, "create %s", name);

    bool only_new = control_get_flag(&call->request.root, "only_new");
    if (needs_routing(self, call))
        placement_start(self->manager->router,
                        &(placement_request){ wanted->name, call->session,
                                              only_new ? PLACEMENT_CREATE_NEW : PLACEMENT_CREATE,
                                              settings, is_for_client(call),
                                              .guest_address = guest_address_of(call), on_placed,
                                              wanted });
    else
        create_here(self->manager, wanted, settings);
    return true;
}

/* Messages. */

static bool write_post(session_service *self, service_call *call, message *item, error *problem)
{
    game_message contents = game_message_read(&call->request);
    contents.sender = call->session;
    if (strlen(contents.value) > MAX_VALUE_BYTES)
        return error_fail(problem, "a message is at most %d bytes of JSON", MAX_VALUE_BYTES);
    game_message_write(&self->writer, &contents);
    *item = control_as_message(&self->writer);
    item->kind = MESSAGE_GAME;
    return !(self->writer.out_of_memory || call->request.out_of_memory) ||
           error_fail(problem, "out of memory");
}

static void on_delivered(void *context, const tw_reply *reply)
{
    service_call_finish(context, reply);
}

static void on_located(void *context, uint64_t daemon, const tw_reply *failure)
{
    service_call *call = context;
    if (failure) {
        fail_as_unplaced(call, failure);
        return;
    }
    router *to_others = ((session_service *)call->kind)->manager->router;
    remote_call_begin_copy(to_others, call);
    remote_call_send(to_others, daemon, call->session, on_delivered, call);
}

static bool send_to_session(session_service *self, service_call *call, error *problem)
{
    const char *name = call_text_at(&call->request, "session");
    session_host *host = manager_find(self->manager, name);
    message item;
    if (!manager_check_name(name, problem))
        return false;
    if (!host && needs_routing(self, call)) {
        placement_start(self->manager->router,
                        &(placement_request){ name, call->session, PLACEMENT_LOCATE,
                                              .done = on_located, call });
        return true;
    }
    if (!host)
        return error_fail(problem, "no session named %s is running", name);
    if (!write_post(self, call, &item, problem) || !host_deliver_game_message(host, &item, problem))
        return false;
    service_call_finish(call, &(tw_reply){ 0 });
    return true;
}

/* A session that cannot take it misses it, so one that is stuck holds up no other. */
static bool publish(session_service *self, service_call *call, error *problem)
{
    const char *topic = call_text_at(&call->request, "topic");
    message item;
    if (!*topic || strlen(topic) > MAX_TOPIC_BYTES)
        return error_fail(problem, "a topic is 1 to %d bytes", MAX_TOPIC_BYTES);
    if (!write_post(self, call, &item, problem))
        return false;
    uint64_t bit = topic_bit(topic_hash(topic));
    session_host *host;
    for (uint32_t i = 0; (host = manager_at(self->manager, i)); i++)
        if (host->report.stats.topic_mask & bit)
            host_deliver_game_message(host, &item, problem);
    if (needs_routing(self, call)) {
        remote_call_begin_copy(self->manager->router, call);
        remote_call_send(self->manager->router, ALL_OTHER_DAEMONS, call->session, NULL, NULL);
    }
    service_call_finish(call, &(tw_reply){ 0 });
    return true;
}

static void start(service *base, service_call *call)
{
    static const struct {
        const char *name;
        bool (*start)(session_service *self, service_call *call, error *problem);
    } operations[] = { { "create", create }, { "send", send_to_session }, { "publish", publish } };

    error problem = { .text = "the operation is unknown" };
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (strcmp(operations[i].name, call_text_at(&call->request, "operation")) == 0 &&
            operations[i].start((session_service *)base, call, &problem))
            return;
    service_call_fail(call, TW_FAILED, "%s", problem.text);
}

/* It has no call left, since every host has gone. */
static void destroy(service *base)
{
    control_writer_free(&((session_service *)base)->writer);
    free(base);
}

service *session_service_create(session_manager *manager, error *problem)
{
    session_service *self = allocate_or_fail(sizeof *self, problem);
    if (self)
        *self = (session_service){ { "sessions", start, .destroy = destroy,
                                     .takes_remote_calls = true },
                                   .manager = manager };
    return self ? &self->base : NULL;
}
