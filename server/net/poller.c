#include "server/net/poller.h"

#include "common/cli/clock.h"

/* Batches are 1 ms apart, and further as there are more peers. */
enum { PEERS_PER_BATCH_MS = 200, MAX_BATCH_MS = 5 };

static void on_timer(uv_timer_t *timer)
{
    poller *self = timer->data;
    self->on_due(self);
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)status, (void)events;
    poller *self = watcher->data;
    self->on_due(self);
}

static uint64_t batch_delay_ms(const transport_status *status)
{
    uint64_t delay_ms = 1 + status->peers / PEERS_PER_BATCH_MS;
    return delay_ms < MAX_BATCH_MS ? delay_ms : MAX_BATCH_MS;
}

static void wait_for_batch(poller *self, uint64_t delay_ms)
{
    self->batching = true;
    uv_poll_stop(&self->watcher);
    uv_timer_start(&self->timer, on_timer, delay_ms, 0);
}

static void wait_for_input(poller *self, uint64_t due_us)
{
    self->batching = false;
    if (!uv_is_active((uv_handle_t *)&self->watcher))
        uv_poll_start(&self->watcher, UV_READABLE, on_readable);
    if (!due_us) {
        uv_timer_stop(&self->timer);
        return;
    }
    /* At least 1 ms: a timer that restarts itself with no delay starves the loop. */
    uint64_t now_us = clock_now_us();
    uv_timer_start(&self->timer, on_timer, 1 + (due_us > now_us ? (due_us - now_us) / 1000 : 0), 0);
}

bool poller_start(poller *self, uv_loop_t *loop, error *problem)
{
    int failure = uv_poll_init(loop, &self->watcher, self->server.descriptor);
    if (failure)
        return error_fail(problem, "%s", uv_strerror(failure));
    uv_timer_init(loop, &self->timer);
    self->watcher.data = self->timer.data = self;
    wait_for_input(self, 0);
    return true;
}

void poller_poll(poller *self, uint64_t now_us)
{
    uint64_t reads = poller_status(self).reads;
    bool unfinished = self->server.via->ops->poll(self->server.via);
    transport_status status = poller_status(self);
    self->polled_us = now_us;
    if (unfinished)
        wait_for_batch(self, 1);
    else if (status.reads > reads || status.unsent)
        wait_for_batch(self, batch_delay_ms(&status));
    else
        wait_for_input(self, status.due_us);
}

void poller_after_sending(poller *self)
{
    self->server.ops->flush_unreliable(self->server.via);
    if (self->batching)
        return;
    transport_status status = poller_status(self);
    if (status.unsent)
        wait_for_batch(self, batch_delay_ms(&status));
    else
        wait_for_input(self, status.due_us);
}

static void on_watcher_closed(uv_handle_t *watcher)
{
    poller *self = watcher->data;
    self->on_closed(self);
}

static void on_timer_closed(uv_handle_t *timer)
{
    poller *self = timer->data;
    uv_close((uv_handle_t *)&self->watcher, on_watcher_closed);
}

void poller_close(poller *self)
{
    uv_poll_stop(&self->watcher);
    uv_close((uv_handle_t *)&self->timer, on_timer_closed);
}
