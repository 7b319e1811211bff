#include "server/hosting/fleet/router_service.h"

#include "server/calls/routing_call.h"
#include "server/hosting/fleet/placement.h"
#include "server/hosting/fleet/redirects.h"
#include "server/hosting/fleet/remote_calls.h"

#include <sodium.h>

enum { POLL_MS = 25 };

static void poll_all(uv_timer_t *timer)
{
    remote_calls_poll(timer->data);
    placement_poll(timer->data);
}

static void on_notice(void *context, const char *text)
{
    const router *self = context;
    if (self->calls.services)
        remote_calls_on_notice(context, text);
}

/* The other services may write messages as they close, and those fail. */
static void on_timer_closed(uv_handle_t *timer)
{
    router *self = timer->data;
    control_writer_free(&self->outgoing);
    array_free(&self->forwardings);
    map_free(&self->forwardings_by_login);
    sodium_memzero(&self->contact, sizeof self->contact);
    free(self);
}

static void destroy(service *base)
{
    router *self = (router *)base;
    own_calls_close(&self->calls);
    remote_calls_close(self);
    placement_poll(self);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

bool router_service_add(session_manager *manager, error *problem)
{
    router *self = manager->fleet ? allocate_or_fail(sizeof *self, problem) : NULL;
    if (!self)
        return !manager->fleet;
    *self = (router){ { .name = "router", .destroy = destroy },
                      manager,
                      .calls.services = manager->services };
    randombytes_buf(self->contact.ticket_key, sizeof self->contact.ticket_key);
    uv_timer_init(manager->loop, &self->timer);
    self->timer.data = self;
    uv_timer_start(&self->timer, poll_all, POLL_MS, POLL_MS);
    if (!services_add(manager->services, &self->base, problem))
        return false;
    manager->router = self;
    return fleet_listen(manager->fleet, NOTICE_REMOTE_CALLS, on_notice, self) ||
           error_fail(problem, "out of memory");
}

void manager_advertise(session_manager *self, const char *udp, const char *web)
{
    if (!self->router || !self->net)
        return;
    daemon_contact *own = &self->router->contact;
    if (udp)
        snprintf(own->udp, sizeof own->udp, "%s", udp);
    if (web)
        snprintf(own->web, sizeof own->web, "%s", web);
    redirects_publish_contact(self->router);
}
