#include "server/hosting/transfers/handoff_service.h"

#include "server/calls/fleet_call.h"
#include "server/hosting/fleet/fleet.h"
#include "server/hosting/transfers/arrival_list.h"
#include "server/hosting/transfers/claim_list.h"
#include "server/hosting/transfers/transfer_list.h"

#include <assert.h>
#include <sodium.h>

/* Only retries, deadlines and sessions that have gone wait for a poll. */
enum { POLL_MS = 20 };

/* Several services, so that the metrics count the game's transfers apart from the rest. */
typedef struct handoff_service {
    service base, for_transfers, for_arrivals;
    session_manager *manager;
    character_queue queue;
    claim_list claims;
    transfer_list transfers;
    arrival_list arrivals;
    uv_timer_t timer;
} handoff_service;

static void poll_all(uv_timer_t *timer)
{
    handoff_service *self = timer->data;
    character_queue_poll(&self->queue);
    claim_list_poll(&self->claims);
    transfer_list_poll(&self->transfers);
    arrival_list_poll(&self->arrivals);
    if (!self->queue.first && !self->claims.first && !self->transfers.first &&
        !self->arrivals.first)
        uv_timer_stop(timer);
}

static void route_login(handoff_service *self, service_call *call, const handoff *contents)
{
    bool is_quit = contents->kind == HANDOFF_QUIT;
    session_host *host = manager_find(self->manager, is_quit ? contents->session : call->session);
    if (host && is_quit)
        host_deliver_handoff(host, contents);
    else if (host)
        host_forget_login(host, contents->players->login);
    service_call_finish(call, &(tw_reply){ 0 });
}

static void dispatch(handoff_service *self, service_call *call, const handoff *contents)
{
    switch (contents->kind) {
    case HANDOFF_TRANSFER:
        transfer_list_start(&self->transfers, call, contents);
        break;
    case HANDOFF_RESERVED:
        arrival_list_reserved(&self->arrivals, contents);
        transfer_list_reserved(&self->transfers, call, contents);
        break;
    case HANDOFF_DEPARTED:
        transfer_list_departed(&self->transfers, call, contents);
        break;
    case HANDOFF_CLAIM:
        claim_list_start(&self->claims, call, contents);
        break;
    case HANDOFF_CHECK:
        claim_list_check(&self->claims, call, contents);
        break;
    case HANDOFF_AUTOSAVE:
    case HANDOFF_KEEP:
    case HANDOFF_LEFT:
        claim_list_write(&self->claims, call, contents);
        break;
    case HANDOFF_RELEASED:
        claim_list_released(&self->claims, call, contents);
        break;
    default:
        assert(contents->kind == HANDOFF_LOGGED_OUT || contents->kind == HANDOFF_QUIT);
        route_login(self, call, contents);
    }
}

static void start_polling(handoff_service *self)
{
    if (!uv_is_active((uv_handle_t *)&self->timer))
        uv_timer_start(&self->timer, poll_all, POLL_MS, POLL_MS);
}

static void start(service *base, service_call *call)
{
    handoff_service *self = (handoff_service *)base;
    handoff contents;
    if (handoff_read(&call->request, &contents))
        dispatch(self, call, &contents);
    else
        host_lose_call(call);
    start_polling(self);
}

static void start_transfer(service *member, service_call *call)
{
    start((service *)((char *)member - offsetof(handoff_service, for_transfers)), call);
}

static void start_arrival(service *member, service_call *call)
{
    handoff_service *self =
        (handoff_service *)((char *)member - offsetof(handoff_service, for_arrivals));
    handoff contents;
    if (handoff_read(&call->request, &contents))
        arrival_list_start(&self->arrivals, call, &contents);
    else
        service_call_fail(call, TW_FAILED, "the server is out of memory");
    start_polling(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    free(timer->data);
}

static void destroy(service *base)
{
    handoff_service *self = (handoff_service *)base;
    character_queue_close(&self->queue);
    poll_all(&self->timer);
    assert(!self->claims.first && !self->transfers.first && !self->arrivals.first);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

static void leave_to_base(service *member)
{
    (void)member;
}

bool handoff_services_add(session_manager *manager, error *problem)
{
    handoff_service *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    *self = (handoff_service){
        .base = { CHARACTER_SERVICE, start, destroy, .is_unlimited = true },
        .for_transfers = { TRANSFER_SERVICE, start_transfer, .destroy = leave_to_base },
        .for_arrivals = { ARRIVAL_SERVICE, start_arrival, .destroy = leave_to_base,
                          .takes_remote_calls = true },
        .manager = manager,
        .arrivals.manager = manager,
        .claims.manager = manager,
        .transfers.manager = manager,
    };
    /* A journal may hold the numbers of an earlier process. */
    if (manager->journals)
        self->transfers.started = (uint64_t)randombytes_random() << 31;
    if (manager->fleet) /* a session tells transfers apart by their numbers, from any daemon */
        self->transfers.started = fleet_id(manager->fleet) << 32;
    character_queue_init(&self->queue, manager->services);
    self->queue.guest_days = manager->config->guest_days;
    manager->characters = &self->queue;
    uv_timer_init(manager->loop, &self->timer);
    self->timer.data = self;
    return services_add(manager->services, &self->base, problem) &&
           services_add(manager->services, &self->for_transfers, problem) &&
           (!manager->fleet ||
            (services_add(manager->services, &self->for_arrivals, problem) &&
             fleet_listen(manager->fleet, NOTICE_RELEASE_CHARACTER, claim_list_on_notice,
                          &self->claims)) ||
            error_fail(problem, "out of memory"));
}
