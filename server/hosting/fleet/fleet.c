#include "server/hosting/fleet/fleet.h"

#include "common/cli/clock.h"
#include "server/calls/store_call.h"
#include "server/hosting/host/host_table.h"
#include "server/store/store.h"

#include <inttypes.h>

/* Past this the loop is not taking them, and they count as missed. */
enum { MAX_NOTICES = 16384 };

bool fleet_has_lease(const fleet *self)
{
    return !self || clock_now_us() < self->lease_end_us;
}

const fleet_daemon *fleet_at(const fleet *self, uint32_t index)
{
    return self && index < self->daemons.count ? &self->daemons.items[index] : NULL;
}

const fleet_daemon *fleet_find(const fleet *self, uint64_t id)
{
    const fleet_daemon *each;
    for (uint32_t i = 0; (each = fleet_at(self, i)) && each->id != id; i++)
        continue;
    return each;
}

void fleet_set_contact(fleet *self, const char *text)
{
    snprintf(self->contact, sizeof self->contact, "%s", text);
}

control_writer *fleet_begin_call(fleet *self, const char *operation, uint32_t keys)
{
    control_writer *writer = own_calls_begin(&self->calls, STORE_SERVICE, keys + 1);
    control_put_text_entry(writer, "operation", operation);
    return writer;
}

/* Notices. */

bool fleet_listen(fleet *self, const char *subject, notice_listener *on_notice, void *context)
{
    return array_push(&self->listeners, (fleet_listener){ subject, on_notice, context });
}

/* On the store's thread. */
static void queue_notice(void *context, const char *notice)
{
    fleet *self = context;
    char *copy = notice ? strdup(notice) : NULL;
    uv_mutex_lock(&self->lock);
    if (!copy || self->notices.count == MAX_NOTICES || !array_push(&self->notices, copy)) {
        self->has_missed_notices = true;
        free(copy);
    }
    uv_mutex_unlock(&self->lock);
    uv_async_send(&self->notice_signal);
}

/* Without a subject, to every listener. */
static void announce(const fleet *self, const char *subject, const char *text)
{
    for (uint32_t i = 0; i < self->listeners.count; i++) {
        const fleet_listener *each = &self->listeners.items[i];
        if (!subject || strcmp(each->subject, subject) == 0)
            each->on_notice(each->context, text);
    }
}

static void free_notices(notice_list *notices)
{
    for (uint32_t i = 0; i < notices->count; i++)
        free(notices->items[i]);
    array_free(notices);
}

static void deliver_notices(uv_async_t *signal)
{
    fleet *self = signal->data;
    uv_mutex_lock(&self->lock);
    notice_list notices = self->notices;
    bool has_missed = self->has_missed_notices;
    self->notices = (notice_list){ 0 };
    self->has_missed_notices = false;
    uv_mutex_unlock(&self->lock);

    for (uint32_t i = 0; i < notices.count; i++) {
        char *text = strchr(notices.items[i], ' ');
        if (text) {
            *text = '\0';
            announce(self, notices.items[i], text + 1);
        }
    }
    if (has_missed)
        announce(self, NULL, NULL);
    free_notices(&notices);
}

/* Joining and leaving. */

static void on_signal_closed(uv_handle_t *signal)
{
    fleet *self = signal->data;
    free_notices(&self->notices);
    array_free(&self->daemons);
    array_free(&self->listeners);
    array_free(&self->postponed);
    uv_mutex_destroy(&self->lock);
    free(self);
}

/* By now the store's thread has ended, and raises the signal no more. */
static void on_timer_closed(uv_handle_t *timer)
{
    fleet *self = timer->data;
    uv_close((uv_handle_t *)&self->notice_signal, on_signal_closed);
}

/* The store is destroyed next, and gives the lease up. */
static void destroy(service *base)
{
    fleet *self = (fleet *)base;
    self->listeners.count = 0;
    own_calls_close(&self->calls);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}

bool fleet_join(session_manager *manager, service *store, error *problem)
{
    fleet *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    uint64_t lease_us = microseconds(manager->config->lease_s);
    *self = (fleet){ { .name = "fleet", .destroy = destroy },
                     manager,
                     { .services = manager->services },
                     .lease_end_us = clock_now_us() + lease_us };
    uv_mutex_init(&self->lock);
    uv_async_init(manager->loop, &self->notice_signal, deliver_notices);
    uv_timer_init(manager->loop, &self->timer);
    self->notice_signal.data = self->timer.data = self;
    if (!services_add(manager->services, &self->base, problem))
        return false;

    self->id = store_join_fleet(store, (uint32_t)(lease_us / 1000), queue_notice, self, problem);
    if (!self->id)
        return false;
    log_info("joined the fleet as the daemon %" PRIu64, self->id);
    manager->fleet = self;
    manager->stored_saves = stored_saves_open(manager->config->store, self->id, problem);
    return manager->stored_saves;
}
