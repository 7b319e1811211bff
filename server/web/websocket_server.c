#include "server/web/websocket_server.h"

#include "common/cli/clock.h"
#include "protocol/websocket/framing.h"
#include "protocol/wire/wire.h"
#include "server/web/congestion.h"

#include <assert.h>
#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MAX_UNREAD_PONGS = 64,
    SPARE_SOCKETS = 128,
    DRAIN_TIMEOUT_US = 2000000,
    EVENTS_PER_POLL = 1024,
};

typedef enum peer_state {
    PEER_OPEN,
    PEER_DRAINING, /* it sends what is queued, and then waits for the other end to close */
    PEER_DEAD,     /* the next flush frees it: until then a caller may still hold it */
} peer_state;

typedef struct websocket_peer {
    transport_peer base;
    peer_state state;
    bool blocked; /* the socket has refused output, and is watched until it takes more */
    bool listed;  /* for the next flush */
    struct websocket_peer *next_listed;
    web_connection tcp;
    congestion delay;
    framing frames;
    uint64_t deadline_us; /* while it is draining */
    uint32_t index;
} websocket_peer;

typedef struct websocket_server {
    transport base;
    connection_queue *arrivals;
    int epoll;
    websocket_peer **peers;
    uint32_t peer_count, max_peers;
    websocket_peer *listed;
    uint64_t now_us; /* of the last poll. No pong can have been read since */
    uint64_t reads, dropped;
} websocket_server;

static websocket_server *server_of(const websocket_peer *peer)
{
    return (websocket_server *)peer->base.via;
}

static bool watch(websocket_peer *peer, int operation)
{
    struct epoll_event event = { EPOLLIN | (peer->blocked ? EPOLLOUT : 0), { .ptr = peer } };
    return epoll_ctl(server_of(peer)->epoll, operation, peer->tcp.stream->socket, &event) == 0;
}

static void list_for_flush(websocket_peer *peer)
{
    if (peer->listed)
        return;
    peer->listed = true;
    peer->next_listed = server_of(peer)->listed;
    server_of(peer)->listed = peer;
}

/* Closing. */

static void free_peer(websocket_peer *peer)
{
    websocket_server *self = server_of(peer);
    self->peers[peer->index] = self->peers[--self->peer_count];
    self->peers[peer->index]->index = peer->index;
    watch(peer, EPOLL_CTL_DEL); /* closing is not enough while a child process has a copy */
    web_connection_close(&peer->tcp);
    framing_free(&peer->frames);
    free(peer);
}

static void mark_dead(websocket_peer *peer)
{
    peer->state = PEER_DEAD;
    list_for_flush(peer);
}

static void close_peer(transport_peer *base, transport_close_mode mode)
{
    websocket_peer *peer = (websocket_peer *)base;
    assert(peer->state == PEER_OPEN);
    framing_close(&peer->frames);
    tcp_stream_end_output(peer->tcp.stream);
    peer->state = mode == TRANSPORT_DRAIN ? PEER_DRAINING : PEER_DEAD;
    peer->deadline_us = clock_now_us() + DRAIN_TIMEOUT_US;
    list_for_flush(peer);
}

static void report_closed(websocket_peer *peer)
{
    const transport_listener *listener = &peer->base.via->listener;
    bool was_open = peer->state == PEER_OPEN;
    mark_dead(peer);
    if (was_open)
        listener->closed(listener->context, &peer->base);
}

/* Sending. */

static bool send_message(transport_peer *base, const message *item)
{
    websocket_peer *peer = (websocket_peer *)base;
    if (item->kind == MESSAGE_UNRELIABLE &&
        (peer->blocked || congestion_is_behind(&peer->delay, server_of(peer)->now_us))) {
        server_of(peer)->dropped++;
        return true;
    }
    list_for_flush(peer);
    bool sent = framing_send(&peer->frames, item);
    base->queued_bytes = tcp_stream_queued(peer->tcp.stream);
    if (!sent)
        shutdown(peer->tcp.stream->socket, SHUT_RDWR); /* half a frame may be queued */
    return sent;
}

/* A socket that has failed stays readable, so the next poll finds it. */
static void write_peer(websocket_peer *peer)
{
    tcp_stream *stream = peer->tcp.stream;
    bool blocked = tcp_stream_flush(stream, &(error){ 0 }) == TCP_WOULD_BLOCK;
    peer->base.queued_bytes = tcp_stream_queued(stream);
    if (blocked != peer->blocked) {
        peer->blocked = blocked;
        watch(peer, EPOLL_CTL_MOD);
    }
    if (blocked)
        return;
    peer->frames.pings = 0;
    if (peer->state == PEER_DRAINING)
        shutdown(stream->socket, SHUT_WR);
}

static void flush(transport *base)
{
    websocket_server *self = (websocket_server *)base;
    uint64_t now_us = self->listed ? clock_now_us() : 0;
    while (self->listed) {
        websocket_peer *peer = self->listed;
        self->listed = peer->next_listed;
        peer->listed = false;
        /* A ping goes with other output, so it costs no write of its own. */
        if (peer->state == PEER_OPEN && congestion_start_ping(&peer->delay, now_us))
            framing_ping(&peer->frames, peer->delay.pings);
        write_peer(peer);
        if (peer->state == PEER_DEAD)
            free_peer(peer);
    }
}

/* Receiving. */

static void on_message(void *context, const message *item)
{
    websocket_peer *peer = context;
    const transport_listener *listener = &peer->base.via->listener;
    if (peer->state == PEER_OPEN)
        listener->received(listener->context, &peer->base, item);
}

static bool on_bytes(void *context, const uint8_t *data, size_t size)
{
    websocket_peer *peer = context;
    if (peer->state == PEER_OPEN)
        framing_receive(&peer->frames, data, size);
    return !peer->frames.closed_by_peer;
}

static void report_violation(websocket_peer *peer)
{
    const transport_listener *listener = &peer->base.via->listener;
    const char *violation = peer->frames.violation;
    if (peer->blocked && peer->frames.pings > MAX_UNREAD_PONGS)
        violation = "it sends pings, and does not read the pongs";
    if (violation && peer->state == PEER_OPEN)
        listener->violated(listener->context, &peer->base, violation);
}

static void read_peer(websocket_peer *peer)
{
    tcp_stream *stream = peer->tcp.stream;
    tcp_result result = tcp_stream_receive(stream, on_bytes, peer, &(error){ 0 });
    server_of(peer)->reads += result == TCP_OK;
    congestion_note_pong(&peer->delay, peer->frames.last_pong, clock_now_us());
    peer->base.last_ack = peer->delay.pongs;
    peer->base.received_bytes = stream->received_bytes;
    report_violation(peer);
    if (result == TCP_ENDED)
        report_closed(peer);
    else if (!peer->blocked && tcp_stream_queued(stream))
        list_for_flush(peer);
}

/* Opening. */

/* The connections keep fewer open than `max_peers`, so some are draining. */
static void make_space(websocket_server *self)
{
    flush(&self->base);
    if (self->peer_count < self->max_peers)
        return;
    websocket_peer *oldest = NULL;
    for (uint32_t i = 0; i < self->peer_count; i++)
        if (self->peers[i]->state == PEER_DRAINING &&
            (!oldest || self->peers[i]->deadline_us < oldest->deadline_us))
            oldest = self->peers[i];
    assert(oldest);
    free_peer(oldest);
}

static void add_peer(websocket_server *self, web_connection *tcp)
{
    make_space(self);
    websocket_peer *peer = malloc(sizeof *peer);
    if (!peer) {
        web_connection_close(tcp);
        return;
    }
    *peer = (websocket_peer){
        .base = { &self->base, .address = tcp->address,
                  .max_unreliable = WIRE_MAX_ENCRYPTED_PACKET },
        .tcp = *tcp,
        .index = self->peer_count++,
    };
    self->peers[peer->index] = peer;
    tcp_stream_limit_unsent(tcp->stream, 1);
    const framing_config config = { false, SERVER_TRANSPORT_MAX_MESSAGE, &tcp->stream->output,
                                    on_message, peer };
    if (framing_init(&peer->frames, &config) && watch(peer, EPOLL_CTL_ADD))
        self->base.listener.opened(self->base.listener.context, &peer->base);
    else
        free_peer(peer);
}

/* As a transport. */

static bool poll_sockets(transport *base)
{
    websocket_server *self = (websocket_server *)base;
    struct epoll_event events[EVENTS_PER_POLL];
    self->now_us = clock_now_us();
    int count = epoll_wait(self->epoll, events, EVENTS_PER_POLL, 0);
    bool has_arrivals = false;
    for (int i = 0; i < count; i++) {
        websocket_peer *peer = events[i].data.ptr;
        has_arrivals |= !peer;
        if (peer && events[i].events & EPOLLOUT)
            list_for_flush(peer);
        if (peer && events[i].events != EPOLLOUT && peer->state != PEER_DEAD)
            read_peer(peer);
    }
    /* Last, because it may free peers that the events name. */
    web_connection arrived;
    for (int i = 0; has_arrivals && i < CONNECTION_QUEUE_CAPACITY &&
                    connection_queue_take(self->arrivals, &arrived);
         i++)
        add_peer(self, &arrived);
    flush(base);
    return count == EVENTS_PER_POLL;
}

static void sweep(transport *base, uint64_t now_us)
{
    websocket_server *self = (websocket_server *)base;
    for (uint32_t i = 0; i < self->peer_count; i++)
        if (self->peers[i]->state == PEER_DRAINING && now_us >= self->peers[i]->deadline_us)
            mark_dead(self->peers[i]);
}

static transport_status status(const transport *base)
{
    const websocket_server *self = (const websocket_server *)base;
    return (transport_status){ self->peer_count, self->listed != NULL, .reads = self->reads,
                               .dropped = self->dropped };
}

static void destroy(transport *base)
{
    websocket_server *self = (websocket_server *)base;
    while (self->peer_count)
        free_peer(self->peers[0]);
    if (self->epoll >= 0)
        close(self->epoll);
    free(self->peers);
    free(self);
}

uint32_t websocket_server_max_sockets(const connections_config *limits)
{
    return limits->max_clients + CONNECTION_SPARES + SPARE_SOCKETS;
}

bool websocket_server_open(server_transport *opened, connection_queue *arrivals,
                           const connections_config *limits, error *problem)
{
    static const transport_ops ops = {
        NULL, send_message, close_peer, flush, poll_sockets, destroy
    };
    static const server_transport_ops server_ops = { sweep, flush, status };
    websocket_server *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return false;
    *self = (websocket_server){ { &ops, .kind = TRANSPORT_WEBSOCKET },
                                arrivals,
                                epoll_create1(EPOLL_CLOEXEC),
                                .max_peers = websocket_server_max_sockets(limits) };
    *opened = (server_transport){ &self->base, &server_ops, self->epoll };
    if (self->epoll >= 0 && (self->peers = calloc(self->max_peers, sizeof(websocket_peer *))) &&
        epoll_ctl(self->epoll, EPOLL_CTL_ADD, arrivals->descriptor,
                  &(struct epoll_event){ .events = EPOLLIN }) == 0)
        return true;
    error_set(problem, "%s", strerror(errno));
    destroy(&self->base);
    return false;
}
