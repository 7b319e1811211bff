#include "server/hosting/finding/directory_service.h"

#include "server/hosting/finding/listing_queue.h"
#include "server/hosting/finding/match_list.h"
#include "server/hosting/fleet/fleet.h"
#include "server/hosting/fleet/placement.h"

#include <sodium.h>

/* The store's own words may name its path, so a client does not get them. */
static void on_listed(void *context, const tw_reply *reply)
{
    if (reply->outcome != TW_SUCCEEDED && directory_client_of(context))
        directory_refuse(
            context, &(error){ "the server's directory is not available", TW_CAUSE_UNAVAILABLE });
    else
        service_call_finish(context, reply);
}

static void list(directory *self, service_call *call, const find_request *wanted)
{
    (void)wanted;
    snprintf(call->summary, sizeof call->summary, "list");
    control_put_text_entry(directory_begin_operation(self, LISTINGS_READ, 1), "find",
                           call_text_at(&call->request, "find"));
    own_calls_send(&self->calls, call->session, on_listed, call);
}

static void on_checked(void *context, uint64_t daemon, const tw_reply *failure)
{
    (void)daemon;
    service_call *call = context;
    error refusal;
    if (!failure) {
        directory_answer(call, call->summary);
        return;
    }
    error_fail_as(&refusal, failure->status, "%s", failure->error);
    directory_refuse(call, &refusal);
}

static void look_up(directory *self, service_call *call, const find_request *wanted)
{
    error refusal;
    if (self->manager->router && manager_check_name(wanted->session, &refusal)) {
        snprintf(call->summary, sizeof call->summary, "%s", wanted->session);
        placement_start(self->manager->router,
                        &(placement_request){ call->summary, call->session, PLACEMENT_CHECK,
                                              .for_client = directory_client_of(call),
                                              .done = on_checked, call });
    } else if (host_table_check_exists(self->manager, wanted->session, &refusal)) {
        directory_answer(call, wanted->session);
    } else {
        directory_refuse(call, &refusal);
    }
}

static void create(directory *self, service_call *call, const find_request *wanted)
{
    (void)wanted;
    snprintf(call->summary, sizeof call->summary, "create");
    directory_create(self, call, NULL);
}

static void start(service *base, service_call *call)
{
    static void (*const starters[FIND_KINDS])(directory *, service_call *, const find_request *) = {
        [FIND_LIST] = list,     [FIND_SESSION] = look_up,      [FIND_CODE] = look_up,
        [FIND_CREATE] = create, [FIND_MATCH] = match_list_add,
    };
    tw_entity cancelled = call_get_number(&call->request.root, "cancel");
    if (cancelled) {
        match_list_cancel((directory *)base, call, cancelled);
        return;
    }
    find_request wanted;
    error problem;
    if (!find_request_read(&wanted, call_text_at(&call->request, "find"), &problem)) {
        directory_refuse(call, &problem);
        return;
    }
    starters[wanted.kind]((directory *)base, call, &wanted);
    find_request_free(&wanted);
}

static void poll_all(uv_timer_t *timer)
{
    bool has_listings = listing_queue_poll(timer->data);
    if (!match_list_poll(timer->data) && !has_listings)
        uv_timer_stop(timer);
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void destroy(service *base)
{
    directory *self = (directory *)base;
    own_calls_close(&self->calls);
    listing_queue_free(self);
    match_list_free(self);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

service *directory_service_create(session_manager *manager, error *problem)
{
    directory *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    *self = (directory){ { DIRECTORY_SERVICE, start, .destroy = destroy },
                         manager,
                         .calls.services = manager->services,
                         .poll = poll_all };
    uint64_t random;
    randombytes_buf(&random, sizeof random);
    self->daemon = manager->fleet ? fleet_id(manager->fleet) : random >> 1;
    uv_timer_init(manager->loop, &self->timer);
    self->timer.data = manager->directory = self;
    return &self->base;
}
