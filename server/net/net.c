/* When ENet is serviced. Each service walks every peer, so a busy socket is not watched but read
 * in batches on a timer. A quiet one is watched, and the timer runs only for the sweeps. */
#include "server/net/net.h"

#include "common/cli/clock.h"
#include "protocol/wire/wire.h"
#include "server/net/connections.h"

#include <asm/socket.h>
#include <errno.h>
#include <linux/filter.h>
#include <string.h>
#include <sys/socket.h>

enum {
    SWEEP_INTERVAL_MS = 100,

    /* Batches are 1 ms apart, and further as there are more peers to walk. */
    CONNECTIONS_PER_BATCH_MS = 250,
    MAX_BATCH_MS = 4,

    MAX_WAITING_BYTES = 64 * 1024, /* that ENet holds for one peer: out of order, or in pieces */
};

struct net {
    ENetHost *host;
    connections clients;
    uv_poll_t watcher;
    uv_timer_t timer;
    bool batching; /* the timer is set for the next batch, and the watcher is off */
    uint64_t serviced_us, swept_us;
    net_stats stats;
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

static void wait_for_batch(net *self, uint32_t delay_ms)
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
    uint32_t delay_ms = 1 + self->clients.open / CONNECTIONS_PER_BATCH_MS;
    if (!self->batching)
        wait_for_batch(self, delay_ms < MAX_BATCH_MS ? delay_ms : MAX_BATCH_MS);
}

static void free_net(net *self)
{
    if (self->host)
        enet_host_destroy(self->host);
    connections_free(&self->clients);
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

static void service(net *self)
{
    uint64_t now_us = self->serviced_us = self->clients.now_us = clock_now_us();
    self->clients.unsent = false;
    carrier_round round = carrier_service(self->host, connections_handle, &self->clients);
    self->stats.datagrams_received += round.datagrams;
    self->stats.socket_errors += round.socket_errors;

    if (now_us - self->swept_us >= SWEEP_INTERVAL_MS * 1000) {
        self->swept_us = now_us;
        connections_sweep(&self->clients);
    }

    self->batching = false;
    if (self->clients.closed && !self->clients.open) {
        uv_poll_stop(&self->watcher);
        uv_close((uv_handle_t *)&self->timer, on_timer_closed);
    } else if (round.unfinished) {
        wait_for_batch(self, 1);
    } else if (round.datagrams || self->clients.unsent) {
        ensure_batch(self);
    } else {
        wait_for_datagram(self);
    }
}

/* Opening. */

static uint32_t enlarge_buffers(ENetSocket socket)
{
    enet_socket_set_option(socket, ENET_SOCKOPT_RCVBUF, NET_SOCKET_BUFFER_BYTES);
    enet_socket_set_option(socket, ENET_SOCKOPT_SNDBUF, NET_SOCKET_BUFFER_BYTES);
    int granted = 0;
    getsockopt(socket, SOL_SOCKET, SO_RCVBUF, &granted, &(socklen_t){ sizeof granted });
    return (uint32_t)granted / 2; /* Linux doubles the figure, for its own bookkeeping */
}

/* ENet stops reading at an empty datagram or one too large for it, so a trickle of those would
 * leave every batch short. The kernel drops them for us. */
static bool filter_sizes(ENetSocket socket)
{
    enum { UDP_HEADER = 8 };
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_LEN, 0),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER, 0, 2),
        BPF_JUMP(BPF_JMP | BPF_JGT | BPF_K, UDP_HEADER + ENET_PROTOCOL_MAXIMUM_MTU, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, UINT32_MAX), /* keep */
        BPF_STMT(BPF_RET | BPF_K, 0),          /* drop */
    };
    struct sock_fprog filter = { COUNT_OF(steps), steps };
    return setsockopt(socket, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof filter) == 0;
}

static bool open_host(net *self, const net_config *config, error *problem)
{
    ENetAddress local;
    if (!carrier_resolve(&config->listen, &local, problem))
        return false;
    /* Bound apart from its creation, which would lose the cause of a failure. */
    self->host = carrier_start() ? enet_host_create(NULL, config->max_clients + NET_SPARE_PEERS,
                                                    WIRE_CHANNELS, 0, 0)
                                 : NULL;
    if (!self->host || !filter_sizes(self->host->socket) ||
        enet_socket_bind(self->host->socket, &local) != 0 ||
        enet_socket_get_address(self->host->socket, &local) != 0)
        return error_fail(problem, "%s", strerror(errno));

    self->host->maximumPacketSize = CONNECTION_MAX_REASSEMBLY;
    self->host->maximumWaitingData = MAX_WAITING_BYTES;
    self->stats.port = local.port;
    self->stats.receive_buffer_bytes = enlarge_buffers(self->host->socket);
    return connections_init(&self->clients, config, self->host, problem);
}

static bool join_loop(net *self, uv_loop_t *loop, error *problem)
{
    int failure = uv_poll_init_socket(loop, &self->watcher, self->host->socket);
    if (failure)
        return error_fail(problem, "%s", uv_strerror(failure));
    uv_timer_init(loop, &self->timer);
    self->watcher.data = self->timer.data = self;
    wait_for_datagram(self);
    return true;
}

net *net_open(uv_loop_t *loop, const net_config *config, error *problem)
{
    net *self = calloc(1, sizeof *self);
    if (!self) {
        error_set(problem, "out of memory");
        return NULL;
    }
    if (open_host(self, config, problem) && join_loop(self, loop, problem))
        return self;
    error_set(problem, "cannot listen on %.100s:%u: %s", config->listen.host, config->listen.port,
              problem->text);
    free_net(self);
    return NULL;
}

/* Serving. */

void net_close(net *self, const char *reason)
{
    self->clients.now_us = clock_now_us();
    connections_close_all(&self->clients, reason);
    service(self);
}

void net_send(net *self, const message_batch *outbox)
{
    self->clients.now_us = clock_now_us();
    connections_send(&self->clients, outbox);
    if (self->clients.unsent)
        ensure_batch(self);
}

void net_flush(net *self)
{
    /* A flush stops silently at a socket error. The batch that is due will send the rest. */
    if (self->clients.unsent)
        enet_host_flush(self->host);
    self->clients.unsent = false;
}

void net_dismiss(net *self, const void *owner, const error *reason)
{
    self->clients.now_us = clock_now_us();
    connections_dismiss(&self->clients, owner, reason);
    ensure_batch(self);
}

void net_collect(net *self)
{
    if (self->batching && clock_now_us() - self->serviced_us >= 1000)
        service(self);
}

net_stats net_statistics(const net *self)
{
    net_stats stats = self->stats;
    stats.clients = self->clients.admitted;
    return stats;
}
