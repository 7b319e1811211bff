#include "server/net/net.h"

#include "common/cli/clock.h"
#include "server/connection/connections.h"
#include "server/net/enet_server.h"
#include "server/net/poller.h"
#include "server/net/ticket_writer.h"

#include <assert.h>
#include <stdatomic.h>
#include <time.h>

enum {
    SWEEP_INTERVAL_MS = 100,
    PACKETS_PER_PART = 256, /* about a millisecond, which is worth waking a thread for */
};

struct net {
    uv_loop_t *loop;
    connections *clients;
    ticket_writer *tickets; /* optional */
    poller pollers[TRANSPORT_KINDS];
    uint32_t poller_count, closed_pollers;
    const enet_server *enet;
    uv_timer_t sweep_timer;
    bool closing, closed;
    uint32_t loans;
    atomic_uint_fast64_t refused_packets; /* of those that workers sent */
};

static uint64_t update_time(net *self)
{
    uint64_t now_us = clock_now_us();
    connections_set_time(self->clients, now_us, time(NULL));
    return now_us;
}

/* Closing. */

static void free_net(net *self)
{
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        each->server.via->ops->destroy(each->server.via);
    ticket_writer_close(self->tickets);
    connections_destroy(self->clients);
    free(self);
}

static void on_sweep_timer_closed(uv_handle_t *timer)
{
    net *self = timer->data;
    self->closed = true;
    if (!self->loans)
        free_net(self);
}

static void on_poller_closed(poller *closed)
{
    net *self = closed->context;
    if (++self->closed_pollers == self->poller_count)
        uv_close((uv_handle_t *)&self->sweep_timer, on_sweep_timer_closed);
}

static void close_if_drained(net *self)
{
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        if (poller_status(each).peers)
            return;
    net_flush(self); /* the last disconnects */
    uv_timer_stop(&self->sweep_timer);
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        poller_close(each);
}

/* Polling. */

static void after_sending(net *self)
{
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        poller_after_sending(each);
}

/* What came by one transport may be answered on another, as when a client resumes. */
static void after_polling(net *self)
{
    after_sending(self);
    bool writing = self->tickets && ticket_writer_update(self->tickets);
    if (self->closing && !writing)
        close_if_drained(self);
}

static void on_poller_due(poller *due)
{
    poller_poll(due, update_time(due->context));
    after_polling(due->context);
}

static uint64_t poll_all(net *self)
{
    uint64_t now_us = update_time(self);
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        poller_poll(each, now_us);
    return now_us;
}

/* Polls first, so that no client misses a deadline because the server was held up. */
static void on_sweep_timer(uv_timer_t *timer)
{
    net *self = timer->data;
    uint64_t now_us = poll_all(self);
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        each->server.ops->sweep(each->server.via, now_us);
    connections_sweep(self->clients);
    after_polling(self);
}

static void on_tickets_written(void *context, uint64_t version)
{
    net *self = context;
    update_time(self);
    connections_admit_written(self->clients, version);
    poll_all(self);
    after_polling(self);
}

/* Opening. */

bool net_add(net *self, server_transport added, error *problem)
{
    assert(self->poller_count < COUNT_OF(self->pollers) && !self->closing);
    poller *next = &self->pollers[self->poller_count];
    *next = (poller){ added, self, on_poller_due, .on_closed = on_poller_closed };
    added.via->listener = connections_listener(self->clients);
    if (!poller_start(next, self->loop, problem)) {
        added.via->ops->destroy(added.via);
        return false;
    }
    self->poller_count++;
    return true;
}

static bool create_connections(net *self, const connections_config *config, const char *state_dir,
                               error *problem)
{
    self->clients = connections_create(config, problem);
    if (!self->clients || !state_dir || !config->secret_size)
        return self->clients;
    self->tickets =
        ticket_writer_open(self->loop, state_dir, connections_used_tickets(self->clients),
                           on_tickets_written, self, problem);
    return self->tickets;
}

static bool add_enet(net *self, const host_port *listen, const connections_config *config,
                     error *problem)
{
    enet_server *server = enet_server_open(listen, config, NET_SOCKET_BUFFER_BYTES, problem);
    self->enet = server;
    return (server && net_add(self, enet_server_as_transport(server), problem)) ||
           error_fail(problem, "cannot listen on %.100s:%u: %s", listen->host, listen->port,
                      problem->text);
}

net *net_open(uv_loop_t *loop, const host_port *listen, const connections_config *config,
              const char *state_dir, error *problem)
{
    net *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->loop = loop;
    if (!create_connections(self, config, state_dir, problem) ||
        (*listen->host && !add_enet(self, listen, config, problem))) {
        free_net(self);
        return NULL;
    }
    uv_timer_init(loop, &self->sweep_timer);
    self->sweep_timer.data = self;
    uv_timer_start(&self->sweep_timer, on_sweep_timer, SWEEP_INTERVAL_MS, SWEEP_INTERVAL_MS);
    return self;
}

/* Using it. */

void net_set_restarting(net *self, bool is_restarting)
{
    connections_set_restarting(self->clients, is_restarting);
}

void net_close(net *self, const char *reason)
{
    self->closing = true;
    update_time(self);
    connections_close_all(self->clients, reason);
    poll_all(self);
    after_polling(self);
}

void net_send(net *self, const message_batch *outbox)
{
    if (!outbox->bytes.count)
        return;
    update_time(self);
    connections_send(self->clients, outbox);
    after_sending(self);
}

void net_flush(net *self)
{
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        each->server.via->ops->flush(each->server.via);
}

bool net_awaits_lookup(const net *self, uint32_t id)
{
    return connections_awaits_lookup(self->clients, id);
}

void net_commit_lookup(net *self, uint32_t id)
{
    connections_commit_lookup(self->clients, id);
}

void net_finish_lookup(net *self, uint32_t id, const lookup_result *result)
{
    update_time(self);
    connections_finish_lookup(self->clients, id, result);
    after_sending(self);
}

bool net_move(net *self, uint32_t id, void *owner)
{
    return connections_move(self->clients, id, owner);
}

void net_close_owned_by(net *self, const void *owner, const error *reason)
{
    update_time(self);
    connections_close_owned_by(self->clients, owner, reason);
    after_sending(self);
}

void net_recall_owned_by(net *self, const void *owner, const error *reason)
{
    update_time(self);
    connections_recall_owned_by(self->clients, owner, reason);
    after_sending(self);
}

void net_poll(net *self)
{
    for (poller *each = self->pollers; each < self->pollers + self->poller_count; each++)
        if (each->batching && clock_now_us() - each->polled_us >= 1000)
            on_poller_due(each);
}

net_stats net_statistics(const net *self)
{
    net_stats stats = { .clients = connections_admitted(self->clients),
                        .socket_errors = self->refused_packets };
    if (self->enet) {
        stats.port = self->enet->socket.local.port;
        stats.receive_buffer_bytes = self->enet->receive_buffer_bytes;
    }
    for (uint32_t i = 0; i < self->poller_count; i++) {
        transport_status status = poller_status(&self->pollers[i]);
        transport_kind kind = self->pollers[i].server.via->kind;
        stats.by_transport[kind] = connections_totals(self->clients, kind);
        stats.dropped_by_transport[kind] = status.dropped;
        if (kind != TRANSPORT_WEBSOCKET)
            stats.datagrams_received += status.reads;
        stats.socket_errors += status.socket_errors;
    }
    return stats;
}

/* Sending from workers. */

void net_lend(net *self)
{
    assert(!self->closing);
    self->loans++;
}

uint32_t net_prepare(net *self, const message_batch *outbox, prepared_packets *packets)
{
    prepared_packets_make(packets, self->clients, outbox, clock_now_us());
    return (packets->all.count + PACKETS_PER_PART - 1) / PACKETS_PER_PART;
}

/* A client's packets stay in one part, since it would take one that was overtaken for lost. */
static uint32_t start_of_part(const prepared_packets *packets, uint32_t part)
{
    const prepared_packet *all = packets->all.items;
    uint32_t start = part * PACKETS_PER_PART;
    while (start && start < packets->all.count &&
           all[start].connection == all[start - 1].connection)
        start++;
    return start < packets->all.count ? start : packets->all.count;
}

void net_send_part(net *self, const prepared_packets *packets, uint32_t part)
{
    udp_datagram batch[UDP_BATCH];
    for (uint32_t at = start_of_part(packets, part), end = start_of_part(packets, part + 1);
         at < end;) {
        uint32_t count = 0;
        while (count < UDP_BATCH && at < end)
            prepared_packet_write(&packets->all.items[at++], &batch[count++]);
        uint32_t refused = udp_send_batch(&self->enet->socket, batch, count);
        if (refused)
            self->refused_packets += refused;
    }
}

void net_take_back(net *self, prepared_packets *packets)
{
    assert(self->loans > 0);
    prepared_packets_count(packets, self->clients, TRANSPORT_ENET);
    if (!--self->loans && self->closed)
        free_net(self);
}
