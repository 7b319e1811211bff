/* What the net needs of a server's transport, beyond transport_ops. The transport has no place on
 * the loop: the net watches one descriptor for it, and decides when to poll it. */
#ifndef SERVER_NET_SERVER_TRANSPORT_H
#define SERVER_NET_SERVER_TRANSPORT_H

#include "protocol/transport/transport.h"
#include "protocol/wire/wire.h"

/* Received. It is above the protocol's limit, so that a client just past that is told its size. */
enum { SERVER_TRANSPORT_MAX_MESSAGE = 2 * WIRE_MAX_FROM_CLIENT };

typedef struct transport_status {
    uint32_t peers;         /* open or draining. A net that closes waits until there are none */
    bool unsent;            /* something waits for the next poll or flush */
    uint64_t due_us;        /* by clock_now_us, when it needs a poll though nothing came; or zero */
    uint64_t reads;         /* datagrams, or reads of a stream, in all */
    uint64_t socket_errors; /* none is fatal */
    uint64_t dropped;       /* unreliable messages that it did not send, as the peer was behind */
} transport_status;

typedef struct server_transport_ops {
    /* Updates the peers' statistics and enforces the transport's own deadlines. It follows a poll,
     * ten times a second, and may call the listener. */
    void (*sweep)(transport *self, uint64_t now_us);

    /* Follows each tick's messages. Sends the unreliable ones, and whatever else is cheap to. */
    void (*flush_unreliable)(transport *self);

    /* It is called often, so it walks no peers. */
    transport_status (*status)(const transport *self);
} server_transport_ops;

typedef struct server_transport {
    transport *via;
    const server_transport_ops *ops;
    int descriptor; /* readable when a poll would find something */
} server_transport;

#endif
