/* A transport opens and closes connections, and carries reliable and unreliable messages over them.
 * It knows nothing of what they hold. The handshake, the cipher, the limits and resuming are built
 * on this interface, so both ends run the same code on every transport. */
#ifndef PROTOCOL_TRANSPORT_TRANSPORT_H
#define PROTOCOL_TRANSPORT_TRANSPORT_H

#include "protocol/transport/datagram.h"
#include "protocol/wire/message.h"

/* The numbers are part of a join request's encoding. */
typedef enum transport_kind {
    TRANSPORT_ENET,
    TRANSPORT_WEBSOCKET,
    TRANSPORT_WEBTRANSPORT,
    TRANSPORT_KINDS
} transport_kind;

static inline const char *transport_name(transport_kind kind)
{
    static const char *const names[TRANSPORT_KINDS] = { "enet", "websocket", "webtransport" };
    return names[kind];
}

typedef struct transport transport;

/* The other end of one connection. The transport owns it. It is valid from `connect` or `opened`
 * until `close` or `closed`. */
typedef struct transport_peer {
    transport *via;

    /* The user sets these two. */
    void *user;
    bool quiet; /* nothing has come for a while, so the transport should ask for acks */

    net_address address;
    uint32_t max_unreliable; /* bytes in one message */
    size_t queued_bytes;     /* memory held for reliable messages that are not yet acknowledged */

    /* A server's transport updates these at least ten times a second. */
    uint64_t received_bytes; /* in all, with the transport's own headers and commands */
    uint32_t last_ack;       /* changes whenever the other end acknowledges anything */
} transport_peer;

/* What a transport calls during `poll`. The functions may send and close. Messages have only their
 * kind and payload set, and last for the call. */
typedef struct transport_listener {
    void *context;
    void (*opened)(void *context, transport_peer *peer);
    void (*received)(void *context, transport_peer *peer, const message *item);
    void (*closed)(void *context, transport_peer *peer); /* by the other end, or by a timeout */

    /* Optional. The other end broke a rule of the transport. The connection is still open. */
    void (*violated)(void *context, transport_peer *peer, const char *reason);
} transport_listener;

typedef enum transport_close_mode {
    TRANSPORT_DRAIN,  /* deliver what is queued first, for a short time */
    TRANSPORT_ABORT,  /* drop what is queued, and tell the other end */
    TRANSPORT_FORGET, /* drop what is queued, and send nothing */
} transport_close_mode;

typedef struct transport_ops {
    /* For a client's transport: starts a connection to its server. NULL when memory runs out. */
    transport_peer *(*connect)(transport *self);

    /* Copies a RELIABLE or UNRELIABLE message that is within its size limit. False, with nothing
     * sent, when memory runs out. A message to a peer that is disconnecting is lost. */
    bool (*send)(transport_peer *peer, const message *item);

    /* The listener gets no more calls for the peer. */
    void (*close)(transport_peer *peer, transport_close_mode mode);

    /* Sends what is queued. */
    void (*flush)(transport *self);

    /* Flushes, and reports what has arrived, without blocking. True if it left some unread. */
    bool (*poll)(transport *self);

    void (*destroy)(transport *self);
} transport_ops;

/* The first member of each kind of transport. Its user sets the listener before the first poll. */
struct transport {
    const transport_ops *ops;
    transport_listener listener;
    transport_kind kind;

    /* Optional. Addresses a datagram that holds one unreliable message of `size` bytes, for the
     * caller to send. Any thread may call it, while no other sends to the peer or closes it. */
    void (*address)(transport_peer *peer, size_t size, datagram_prefix *prefix);

    /* Optional, for a client's transport: later connections go to the address of a redirect. The
     * listener may call it, once it has closed every connection. */
    bool (*redirect)(transport *self, const char *address, error *problem);
};

static inline void transport_close(transport_peer *peer, transport_close_mode mode)
{
    peer->user = NULL;
    peer->via->ops->close(peer, mode);
}

#endif
