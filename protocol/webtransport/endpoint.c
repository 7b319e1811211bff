#include "protocol/webtransport/endpoint.h"

#include "common/base/little_endian.h"
#include "common/cli/clock.h"

#include <assert.h>

/* A poll reads no further past either, so that a flood cannot hold the thread. */
enum { MAX_BATCHES = 128, MAX_HANDSHAKES = 8 };

/* A packet of no session costs cryptography to answer. A poll drops more; clients resend. */
enum { MAX_STRANGERS = 64 };

static void send_packet(void *context, const ngtcp2_path *path, const uint8_t *packet, size_t size)
{
    udp_send(context,
             &(net_path){ socket_address_read(path->local.addr),
                          socket_address_read(path->remote.addr) },
             packet, size);
}

void webtransport_endpoint_init(webtransport_endpoint *self, uint32_t idle_timeout_ms,
                                uint32_t window_bytes)
{
    self->socket.descriptor = -1;
    self->host = (quic_host){ &self->socket, send_packet, .idle_timeout_ms = idle_timeout_ms,
                              .window_bytes = window_bytes };
    self->earliest_ns = UINT64_MAX;
}

void webtransport_endpoint_free(webtransport_endpoint *self)
{
    for (uint32_t i = 0; i < self->slots.count; i++)
        if (self->slots.items[i].session)
            webtransport_endpoint_remove(self->slots.items[i].session);
    assert(!self->opened && !self->host.slots.count);
    array_free(&self->slots);
    map_free(&self->host.slots);
    message_batch_free(&self->host.arrived);
    udp_close(&self->socket);
}

/* Slots and timers. */

static void set_due(webtransport_session *session, uint64_t due_ns)
{
    webtransport_endpoint *self = webtransport_endpoint_of(session);
    self->slots.items[session->quic.slot].due_ns = due_ns;
    if (due_ns < self->earliest_ns)
        self->earliest_ns = due_ns;
}

void webtransport_endpoint_wake(webtransport_session *session)
{
    set_due(session, session->stage == WEBTRANSPORT_ENDED ? UINT64_MAX : 0);
}

static void schedule(webtransport_session *session)
{
    if (session->quic.ended) {
        webtransport_endpoint_wake(session);
        return;
    }
    uint64_t due_ns = quic_due_ns(&session->quic);
    set_due(session, due_ns < session->deadline_ns ? due_ns : session->deadline_ns);
}

webtransport_session *webtransport_endpoint_add(webtransport_endpoint *self, size_t size)
{
    uint32_t slot = 0;
    while (slot < self->slots.count && self->slots.items[slot].session)
        slot++;
    if (slot == self->slots.count &&
        !array_push(&self->slots, (webtransport_slot){ UINT64_MAX, NULL }))
        return NULL;
    webtransport_session *session = calloc(1, size);
    if (!session)
        return NULL;
    self->host.now_ns = clock_now_ns();
    self->slots.items[slot].session = session;
    session->peer.via = &self->base;
    session->role = self->role;
    session->quic.host = &self->host;
    session->quic.slot = slot;
    webtransport_endpoint_wake(session);
    return session;
}

void webtransport_endpoint_remove(webtransport_session *session)
{
    webtransport_endpoint *self = webtransport_endpoint_of(session);
    self->slots.items[session->quic.slot] = (webtransport_slot){ UINT64_MAX, NULL };
    self->opened -= session->was_opened && session->stage != WEBTRANSPORT_ENDED;
    webtransport_free(session);
    free(session);
}

static void report_end(webtransport_endpoint *self, webtransport_session *session)
{
    assert(session->stage != WEBTRANSPORT_ENDED);
    session->stage = WEBTRANSPORT_ENDED;
    self->opened -= session->was_opened;
    if (self->on_ended)
        self->on_ended(session);
    if (session->is_held)
        self->base.listener.closed(self->base.listener.context, &session->peer);
    session->is_held = false;
}

/* The listener may be called only during a poll. Until then, a session that has ended stays due. */
static void run_due_sessions(webtransport_endpoint *self, bool polling)
{
    self->host.now_ns = clock_now_ns();
    if (self->host.now_ns < self->earliest_ns)
        return;
    self->earliest_ns = UINT64_MAX;
    for (uint32_t i = 0; i < self->slots.count; i++) {
        webtransport_slot slot = self->slots.items[i];
        if (slot.due_ns <= self->host.now_ns) {
            webtransport_write(slot.session);
            if (polling && slot.session->quic.ended)
                report_end(self, slot.session);
            schedule(slot.session);
        } else if (slot.due_ns < self->earliest_ns) {
            self->earliest_ns = slot.due_ns;
        }
    }
}

/* Sending. */

bool webtransport_endpoint_send(transport_peer *peer, const message *item)
{
    webtransport_session *session = (webtransport_session *)peer;
    session->quic.host->now_ns = clock_now_ns();
    bool sent = webtransport_send(session, item);
    if (item->kind == MESSAGE_RELIABLE)
        webtransport_endpoint_wake(session);
    else
        schedule(session);
    return sent;
}

void webtransport_endpoint_close(transport_peer *peer, transport_close_mode mode)
{
    webtransport_session *session = (webtransport_session *)peer;
    assert(session->is_held);
    session->quic.host->now_ns = clock_now_ns();
    webtransport_close(session, mode);
    webtransport_endpoint_wake(session);
    if (mode == TRANSPORT_ABORT)
        udp_flush(&webtransport_endpoint_of(session)->socket);
}

void webtransport_endpoint_flush(transport *base)
{
    webtransport_endpoint *self = (webtransport_endpoint *)base;
    run_due_sessions(self, false);
    udp_flush(&self->socket);
}

/* Receiving. */

static webtransport_session *find_session(const webtransport_endpoint *self, const uint8_t *packet,
                                          size_t size)
{
    ngtcp2_version_cid header;
    if (ngtcp2_pkt_decode_version_cid(&header, packet, size, QUIC_ID_BYTES) != 0 ||
        header.dcidlen != QUIC_ID_BYTES)
        return NULL;
    uint32_t slot = map_get(&self->host.slots, le_load_64(header.dcid));
    return slot == MAP_ABSENT ? NULL : self->slots.items[slot].session;
}

/* A smaller packet cannot be a client's first. */
static webtransport_session *meet_stranger(webtransport_endpoint *self, const ngtcp2_path *path,
                                           const uint8_t *packet, size_t size)
{
    if (!self->on_stranger || size < NGTCP2_MAX_UDP_PAYLOAD_SIZE ||
        ++self->strangers > MAX_STRANGERS)
        return NULL;
    webtransport_session *session = self->on_stranger(self, path, packet, size);
    self->handshakes += session != NULL;
    return session;
}

static void on_packet(void *context, const net_path *ends, const uint8_t *packet, size_t size)
{
    webtransport_endpoint *self = context;
    int family = socket_family(&self->socket.local);
    socket_address local = socket_address_of(&ends->local, family);
    socket_address remote = socket_address_of(&ends->remote, family);
    const ngtcp2_path *path =
        &(ngtcp2_path){ .local = { &local.any, socket_address_size(&local.any) },
                        .remote = { &remote.any, socket_address_size(&remote.any) } };
    self->host.now_ns = clock_now_ns();
    webtransport_session *session = find_session(self, packet, size);
    if (!session)
        session = meet_stranger(self, path, packet, size);
    if (!session)
        return;
    bool was_opened = session->was_opened;
    webtransport_receive(session, path, packet, size);
    self->opened += session->was_opened && !was_opened;
    if (quic_is_urgent(&session->quic))
        webtransport_endpoint_wake(session);
    else if (self->slots.items[session->quic.slot].due_ns)
        schedule(session);
}

bool webtransport_endpoint_poll(transport *base)
{
    webtransport_endpoint *self = (webtransport_endpoint *)base;
    bool unfinished = true;
    self->strangers = self->handshakes = 0;
    for (int i = 0; unfinished && i < MAX_BATCHES && self->handshakes < MAX_HANDSHAKES; i++)
        unfinished = udp_receive(&self->socket, on_packet, self);
    run_due_sessions(self, true);
    udp_flush(&self->socket);
    return unfinished;
}
