/* The WebTransport transport, as far as both ends share it: one UDP socket, its sessions, and their
 * timers. server/web and the bot each extend it into a whole transport. */
#ifndef PROTOCOL_WEBTRANSPORT_ENDPOINT_H
#define PROTOCOL_WEBTRANSPORT_ENDPOINT_H

#include "protocol/webtransport/session.h"

typedef struct webtransport_endpoint webtransport_endpoint;

/* The deadlines lie together, so that finding those which are due touches no session. */
typedef struct webtransport_slot {
    uint64_t due_ns;               /* zero for at once, and UINT64_MAX for never */
    webtransport_session *session; /* NULL if the slot is free */
} webtransport_slot;

struct webtransport_endpoint {
    transport base;
    const webtransport_role *role;
    udp_socket socket;
    quic_host host;

    /* Optional. Takes a packet that belongs to no session, and returns one that it started. */
    webtransport_session *(*on_stranger)(webtransport_endpoint *self, const ngtcp2_path *path,
                                         const uint8_t *packet, size_t size);

    /* Optional. Comes before the listener hears of the end. The session stays until removed. */
    void (*on_ended)(webtransport_session *session);

    ARRAY(webtransport_slot) slots;
    uint64_t earliest_ns;           /* no slot is due before this */
    uint32_t opened;                /* sessions that have opened and not ended */
    uint32_t strangers, handshakes; /* in this poll */
};

/* Set `base`, the role and the callbacks first, and open the socket next. `window_bytes` is how far
 * the other end may send ahead of a lost packet. */
void webtransport_endpoint_init(webtransport_endpoint *self, uint32_t idle_timeout_ms,
                                uint32_t window_bytes);

/* Removes every session, and closes the socket. */
void webtransport_endpoint_free(webtransport_endpoint *self);

/* A zeroed session at the start of `size` bytes, for the caller to start or else to remove. NULL
 * when memory runs out. */
webtransport_session *webtransport_endpoint_add(webtransport_endpoint *self, size_t size);

/* Frees the session. Not during a poll, unless it was just added. */
void webtransport_endpoint_remove(webtransport_session *session);

/* Has the next poll attend to a session that was changed from outside. */
void webtransport_endpoint_wake(webtransport_session *session);

/* As in transport_ops. */
bool webtransport_endpoint_send(transport_peer *peer, const message *item);
void webtransport_endpoint_close(transport_peer *peer, transport_close_mode mode);
void webtransport_endpoint_flush(transport *base);
bool webtransport_endpoint_poll(transport *base);

static inline webtransport_endpoint *webtransport_endpoint_of(const webtransport_session *session)
{
    return (webtransport_endpoint *)session->peer.via;
}

#endif
