/* Each poll of ENet walks every peer. So a busy socket is read in batches on a timer, and only a
 * quiet one is watched, with the timer running just for the sweeps. */
#include "server/net/net.h"

#include "common/cli/clock.h"
#include "server/connection/connections.h"
#include "server/net/enet_server.h"
#include "server/net/ticket_journal.h"

#include <time.h>

enum {
    SWEEP_INTERVAL_MS = 100,

    /* Batches are 1 ms apart, and further as there are more peers to walk. */
    PEERS_PER_BATCH_MS = 250,
    MAX_BATCH_MS = 4,
};

struct net {
    enet_server *server;
    transport *via; /* `server`, as a transport */
    connections *clients;
    ticket_journal *journal; /* optional */
    uv_poll_t watcher;
    uv_timer_t timer;
    bool batching; /* the timer is set for the next batch, and the watcher is off */
    bool closing;
    uint64_t polled_us, swept_us;
};

static void service(net *self);

static void on_timer(uv_timer_t *timer)
{
    service(timer->data);
}

static void on_readable(uv_poll_t *watcher, int status, int events)
{
    (void)status, (void)events;
    service(watcher->data);
}

static void wait_for_batch(net *self, size_t delay_ms)
{
    self->batching = true;
    uv_poll_stop(&self->watcher);
    uv_timer_start(&self->timer, on_timer, delay_ms, 0);
}

static void wait_for_datagram(net *self)
{
    self->batching = false;
    if (!uv_is_active((uv_handle_t *)&self->watcher))
        uv_poll_start(&self->watcher, UV_READABLE, on_readable);
    uv_timer_start(&self->timer, on_timer, SWEEP_INTERVAL_MS + 1, 0);
}

static void ensure_batch(net *self)
{
    size_t delay_ms = 1 + self->server->enet.host->connectedPeers / PEERS_PER_BATCH_MS;
    if (!self->batching)
        wait_for_batch(self, delay_ms < MAX_BATCH_MS ? delay_ms : MAX_BATCH_MS);
}

static void free_net(net *self)
{
    if (self->via)
        self->via->ops->destroy(self->via);
    ticket_journal_close(self->journal);
    connections_destroy(self->clients);
    free(self);
}

static void on_watcher_closed(uv_handle_t *watcher)
{
    free_net(watcher->data);
}

static void on_timer_closed(uv_handle_t *timer)
{
    net *self = timer->data;
    uv_close((uv_handle_t *)&self->watcher, on_watcher_closed);
}

static uint64_t update_time(net *self)
{
    uint64_t now_us = clock_now_us();
    connections_set_time(self->clients, now_us, time(NULL));
    return now_us;
}

static void service(net *self)
{
    const enet_transport *enet = &self->server->enet;
    uint64_t now_us = self->polled_us = update_time(self), datagrams = enet->datagrams;
    bool unfinished = self->via->ops->poll(self->via);
    if (now_us - self->swept_us >= SWEEP_INTERVAL_MS * 1000) {
        self->swept_us = now_us;
        enet_server_sweep(self->server, now_us);
        connections_sweep(self->clients);
        fast_path_flush(self->server->fast);
    }

    bool writing = self->journal && ticket_journal_update(self->journal);

    self->batching = false;
    if (self->closing && !enet->host->connectedPeers && !writing) {
        enet_host_flush(enet->host); /* the last disconnect */
        uv_poll_stop(&self->watcher);
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
    } else if (unfinished) {
        wait_for_batch(self, 1);
    } else if (enet->datagrams > datagrams || enet->unsent) {
        ensure_batch(self);
    } else {
        wait_for_datagram(self);
    }
}

static void on_journal_written(void *context, uint64_t version)
{
    net *self = context;
    update_time(self);
    connections_admit_journaled(self->clients, version);
    service(self);
}

static bool create_connections(net *self, uv_loop_t *loop, const connections_config *config,
                               const char *state_dir, error *problem)
{
    self->clients = connections_create(config, problem);
    if (!self->clients || !state_dir || !config->secret_size)
        return self->clients;
    self->journal = ticket_journal_open(loop, state_dir, connections_used_tickets(self->clients),
                                        on_journal_written, self, problem);
    return self->journal;
}

static bool start(net *self, uv_loop_t *loop, const host_port *listen,
                  const connections_config *config, error *problem)
{
    self->server = enet_server_open(listen, config, NET_SOCKET_BUFFER_BYTES, problem);
    if (!self->server)
        return false;
    self->via = &self->server->enet.base;
    self->via->listener = connections_listener(self->clients);

    int failure = uv_poll_init_socket(loop, &self->watcher, self->server->enet.host->socket);
    if (failure)
        return error_fail(problem, "%s", uv_strerror(failure));
    uv_timer_init(loop, &self->timer);
    self->watcher.data = self->timer.data = self;
    wait_for_datagram(self);
    return true;
}

net *net_open(uv_loop_t *loop, const host_port *listen, const connections_config *config,
              const char *state_dir, error *problem)
{
    net *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    if (create_connections(self, loop, config, state_dir, problem)) {
        if (start(self, loop, listen, config, problem))
            return self;
        error_set(problem, "cannot listen on %.100s:%u: %s", listen->host, listen->port,
                  problem->text);
    }
    free_net(self);
    return NULL;
}

void net_close(net *self, const char *reason)
{
    self->closing = true;
    update_time(self);
    connections_close_all(self->clients, reason);
    service(self);
}

void net_send(net *self, const message_batch *outbox)
{
    update_time(self);
    connections_send(self->clients, outbox);
    fast_path_flush(self->server->fast);
    if (self->server->enet.unsent)
        ensure_batch(self);
}

void net_flush(net *self)
{
    self->via->ops->flush(self->via);
}

void net_close_owned_by(net *self, const void *owner, const error *reason)
{
    update_time(self);
    connections_close_owned_by(self->clients, owner, reason);
    ensure_batch(self);
}

void net_poll(net *self)
{
    if (self->batching && clock_now_us() - self->polled_us >= 1000)
        service(self);
}

net_stats net_statistics(const net *self)
{
    const enet_server *server = self->server;
    return (net_stats){ server->port, server->receive_buffer_bytes,
                        connections_admitted(self->clients), server->enet.datagrams,
                        server->enet.socket_errors };
}
