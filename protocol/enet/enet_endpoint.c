#include "protocol/enet/enet_endpoint.h"

#include "protocol/wire/wire.h"

#include <assert.h>

enum {
    DRAIN_TIMEOUT_MS = 2000,
    QUIET_PING_MS = 400,
    TIMER_STEP_MS = 10, /* the deadlines are read no more often */
};

_Static_assert(ENET_HEADER_BYTES + ENET_UNSEQUENCED_BYTES <= DATAGRAM_MAX_PREFIX, "in datagram.h");

bool enet_endpoint_init(enet_endpoint *self)
{
    self->earliest_ms = ENET_NEVER;
    self->links = calloc(self->capacity, sizeof *self->links);
    self->due_ms = calloc(self->capacity, sizeof *self->due_ms);
    return self->links && self->due_ms && array_reserve(&self->vacant, self->capacity) &&
           array_reserve(&self->unflushed, self->capacity);
}

void enet_endpoint_free(enet_endpoint *self)
{
    for (enet_link *link = self->links; self->used; self->used--, link++) {
        enet_sender_free(&link->out);
        enet_receiver_free(&link->in);
    }
    free(self->links);
    free(self->due_ms);
    array_free(&self->vacant);
    array_free(&self->unflushed);
}

static uint32_t index_of(const enet_link *link)
{
    return (uint32_t)(link - enet_endpoint_of(link)->links);
}

static void set_due(const enet_link *link, uint64_t due_ms)
{
    enet_endpoint *self = enet_endpoint_of(link);
    self->due_ms[index_of(link)] = due_ms;
    if (due_ms < self->earliest_ms)
        self->earliest_ms = due_ms;
}

void enet_link_wake(enet_link *link)
{
    enet_endpoint *self = enet_endpoint_of(link);
    if (!link->is_listed)
        self->unflushed.items[self->unflushed.count++] = index_of(link);
    link->is_listed = true;
}

/* Datagrams. */

static enet_header header_for(const enet_link *link)
{
    return (enet_header){ .peer_id = link->identity.remote_id,
                          .session = link->identity.outgoing_session };
}

static void transmit_draft(enet_endpoint *self)
{
    if (self->writing_to)
        self->transmit(self, &self->writing_to->identity.path, self->draft, self->written);
    self->writing_to = NULL;
}

static uint8_t *reserve_in_draft(const enet_link *link, size_t size)
{
    enet_endpoint *self = enet_endpoint_of(link);
    assert(ENET_HEADER_BYTES + size <= link->identity.mtu);
    if (self->writing_to != link || self->written + size > link->identity.mtu) {
        transmit_draft(self);
        enet_header header = header_for(link);
        header.has_time = true;
        header.time_ms = (uint16_t)self->now_ms;
        self->writing_to = link;
        self->written = enet_write_header(self->draft, &header);
    }
    self->written += size;
    return self->draft + self->written - size;
}

void enet_link_write(enet_link *link, const enet_command *command)
{
    uint8_t *at = reserve_in_draft(link, enet_command_bytes(command->kind) + command->size);
    at += enet_write_command(at, command);
    if (command->size)
        memcpy(at, command->payload, command->size);
}

static void write_encoded(void *link, const uint8_t *bytes, size_t size)
{
    memcpy(reserve_in_draft(link, size), bytes, size);
}

/* Opening. */

enet_link *enet_endpoint_add(enet_endpoint *self, const enet_identity *identity)
{
    if (self->count == self->capacity)
        return NULL;
    self->count++;
    enet_link *link =
        &self->links[self->vacant.count ? self->vacant.items[--self->vacant.count] : self->used++];
    assert(link->stage == ENET_FREE);
    *link = (enet_link){ { .via = &self->base, .address = identity->path.remote },
                         ENET_CONNECTING,
                         *identity,
                         .last_control = 1, /* the connect, or the command that verifies it */
                         .is_listed = link->is_listed,
                         .deadline_ms = self->now_ms + 2 * (uint64_t)self->timeout_ms };
    set_due(link, ENET_NEVER);
    return link;
}

transport_peer *enet_endpoint_connect(enet_endpoint *self, const net_address *server,
                                      uint64_t random)
{
    enet_link *link = enet_endpoint_add(self, &(enet_identity){ .path.remote = *server,
                                                                .remote_id = ENET_NO_PEER,
                                                                .mtu = DATAGRAM_MAX_SENT,
                                                                .connect_id = (uint32_t)random });
    if (!link)
        return NULL;
    /* Unlike that of any other link, and unlikely to be that of an earlier one. */
    uint32_t rounds = (uint32_t)(random >> 32) % (ENET_NO_PEER / self->capacity);
    link->identity.local_id = (uint16_t)(rounds * self->capacity + index_of(link));
    enet_link_wake(link);
    return &link->peer;
}

static void write_connect(enet_link *link)
{
    /* A server sends the throttle's settings back. These are the library's defaults. */
    enet_terms terms = { link->identity.local_id,  ENET_NO_SESSION, ENET_NO_SESSION,
                         link->identity.mtu,       WIRE_CHANNELS,   { 5000, 2, 2 },
                         link->identity.connect_id };
    enet_link_write(link,
                    &(enet_command){ ENET_CONNECT, ENET_CONTROL_CHANNEL, 1, true, .terms = terms });
    link->out.resend_ms = enet_endpoint_of(link)->now_ms + enet_sender_timeout_ms(&link->out);
    link->out.timeouts++;
}

void enet_link_open(enet_link *link)
{
    assert(link->stage == ENET_CONNECTING);
    const transport_listener *listener = &link->peer.via->listener;
    link->stage = ENET_OPEN;
    link->out.timeouts = 0;
    link->peer.max_unreliable =
        (uint32_t)link->identity.mtu - ENET_HEADER_BYTES - ENET_UNSEQUENCED_BYTES;
    listener->opened(listener->context, &link->peer);
}

/* Closing. */

static void free_link(enet_link *link)
{
    enet_endpoint *self = enet_endpoint_of(link);
    assert(link->stage != ENET_FREE);
    if (self->writing_to == link)
        transmit_draft(self);
    if (self->on_freed)
        self->on_freed(self, link);
    enet_sender_free(&link->out);
    enet_receiver_free(&link->in);
    link->stage = ENET_FREE;
    set_due(link, ENET_NEVER);
    self->vacant.items[self->vacant.count++] = index_of(link);
    self->count--;
}

void enet_link_drop(enet_link *link)
{
    const transport_listener *listener = &link->peer.via->listener;
    if (link->stage != ENET_DRAINING)
        listener->closed(listener->context, &link->peer);
    free_link(link);
}

static void disconnect(enet_link *link)
{
    if (link->stage != ENET_CONNECTING)
        enet_link_write(link, &(enet_command){ ENET_DISCONNECT, .channel = ENET_CONTROL_CHANNEL });
    free_link(link);
}

void enet_endpoint_close(transport_peer *peer, transport_close_mode mode)
{
    enet_link *link = (enet_link *)peer;
    assert(link->stage == ENET_CONNECTING || link->stage == ENET_OPEN);
    if (mode == TRANSPORT_FORGET) {
        free_link(link);
    } else if (mode == TRANSPORT_ABORT || link->stage == ENET_CONNECTING) {
        disconnect(link);
    } else {
        link->stage = ENET_DRAINING;
        link->deadline_ms = enet_endpoint_of(link)->now_ms + DRAIN_TIMEOUT_MS;
        enet_link_wake(link);
    }
}

/* Sending. */

static enet_command next_unsequenced(enet_link *link, size_t size)
{
    assert(size <= link->peer.max_unreliable);
    return (enet_command){ ENET_UNSEQUENCED, WIRE_CHANNEL_UNRELIABLE, .group = ++link->last_group,
                           .size = (uint16_t)size };
}

void enet_endpoint_address(transport_peer *peer, size_t size, datagram_prefix *prefix)
{
    enet_link *link = (enet_link *)peer;
    enet_header header = header_for(link);
    enet_command command = next_unsequenced(link, size);
    size_t written = enet_write_header(prefix->bytes, &header);
    prefix->size = (uint8_t)(written + enet_write_command(prefix->bytes + written, &command));
    prefix->path = link->identity.path;
}

bool enet_endpoint_send(transport_peer *peer, const message *item)
{
    enet_link *link = (enet_link *)peer;
    assert(link->stage == ENET_OPEN);
    if (item->kind == MESSAGE_UNRELIABLE) {
        enet_command command = next_unsequenced(link, item->size);
        command.payload = item->data;
        enet_link_write(link, &command);
        return true;
    }
    if (!enet_sender_queue(&link->out, item->data, item->size, link->identity.mtu))
        return false;
    peer->queued_bytes = link->out.held_bytes;
    enet_link_wake(link);
    return true;
}

void enet_link_sweep(enet_link *link)
{
    uint64_t now_ms = enet_endpoint_of(link)->now_ms;
    if (link->stage != ENET_OPEN || !link->peer.quiet || now_ms < link->pinged_ms + QUIET_PING_MS)
        return;
    link->pinged_ms = now_ms;
    enet_link_write(link, &(enet_command){ ENET_PING, ENET_CONTROL_CHANNEL, ++link->last_control,
                                           .wants_ack = true });
}

/* Flushing, and timers. */

static uint64_t deadline_of(const enet_link *link)
{
    if (link->stage != ENET_OPEN)
        return link->deadline_ms;
    return link->out.in_flight_bytes
               ? link->out.progress_ms + 2 * (uint64_t)enet_endpoint_of(link)->timeout_ms
               : ENET_NEVER;
}

static void flush_link(enet_endpoint *self, enet_link *link)
{
    if (link->stage == ENET_DRAINING && enet_sender_is_idle(&link->out)) {
        disconnect(link);
        return;
    }
    bool is_connecting = link->stage == ENET_CONNECTING;
    if (!is_connecting)
        enet_sender_write(&link->out, self->now_ms, write_encoded, link);
    else if (self->now_ms >= link->out.resend_ms)
        write_connect(link);
    uint64_t resend_ms =
        is_connecting || link->out.in_flight_bytes ? link->out.resend_ms : ENET_NEVER;
    set_due(link, resend_ms < deadline_of(link) ? resend_ms : deadline_of(link));
}

void enet_endpoint_flush(enet_endpoint *self)
{
    for (uint32_t i = 0; i < self->unflushed.count; i++) {
        enet_link *link = &self->links[self->unflushed.items[i]];
        link->is_listed = false;
        if (link->stage != ENET_FREE)
            flush_link(self, link);
    }
    self->unflushed.count = 0;
    transmit_draft(self);
}

/* A link that is past its deadline ends silently: a disconnect that a slow client read together
 * with its goodbye would discard that goodbye. */
void enet_endpoint_run_timers(enet_endpoint *self)
{
    if (self->now_ms < self->earliest_ms)
        return;
    uint64_t earliest_ms = ENET_NEVER, soonest_ms = self->now_ms + TIMER_STEP_MS;
    for (uint32_t i = 0; i < self->used; i++) {
        if (self->due_ms[i] > self->now_ms)
            earliest_ms = self->due_ms[i] < earliest_ms ? self->due_ms[i] : earliest_ms;
        else if (self->now_ms >= deadline_of(&self->links[i]))
            enet_link_drop(&self->links[i]);
        else
            enet_link_wake(&self->links[i]);
    }
    self->earliest_ms = earliest_ms > soonest_ms ? earliest_ms : soonest_ms;
}
