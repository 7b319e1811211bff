/* The ENet transport, as far as both ends share it: the links of one socket, and what they send.
 * It has no socket or clock. client_lib/enet and server/net each extend it into a whole transport.
 *
 * It speaks the protocol of the ENet library, which version 1 uses at both ends. That library is
 * bound to IPv4 and to 4,095 peers, makes a system call for each datagram, and walks every peer
 * whenever it sends. */
#ifndef PROTOCOL_ENET_ENET_ENDPOINT_H
#define PROTOCOL_ENET_ENET_ENDPOINT_H

#include "protocol/enet/enet_receiver.h"
#include "protocol/enet/enet_sender.h"
#include "protocol/transport/transport.h"

typedef enum enet_stage {
    ENET_FREE,
    ENET_CONNECTING, /* only a client's */
    ENET_OPEN,
    ENET_DRAINING, /* closed, but not all that it sent is acknowledged */
} enet_stage;

/* What the ends agree on while connecting. It does not change while the link is open. */
typedef struct enet_identity {
    net_path path;
    uint16_t local_id, remote_id;
    uint8_t incoming_session, outgoing_session;
    uint16_t mtu;
    uint8_t channels;
    uint32_t connect_id;
} enet_identity;

typedef struct enet_link {
    transport_peer peer;
    enet_stage stage;
    enet_identity identity;
    uint16_t last_group, last_control; /* numbers that it has sent */
    bool is_listed;                    /* in `unflushed`, which outlasts the link */
    uint64_t pinged_ms;
    uint64_t deadline_ms; /* for connecting or draining */
    enet_sender out;
    enet_receiver in;
} enet_link;

typedef struct enet_endpoint enet_endpoint;

struct enet_endpoint {
    /* Set these before enet_endpoint_init. */
    transport base;
    uint32_t capacity;          /* links */
    uint32_t timeout_ms;        /* the caller's; a link closes itself only after twice this */
    size_t max_message_bytes;   /* received */
    size_t max_early_bytes;     /* held for a link while a reliable command is missing */
    datagram_handler *transmit; /* its context is the endpoint */
    void (*on_freed)(enet_endpoint *self, const enet_link *link); /* optional */

    uint64_t now_ms; /* the caller keeps it up to date */

    enet_link *links;
    uint64_t *due_ms; /* by link. They lie together, so that finding those due touches no link */
    uint64_t earliest_ms; /* none is due before this */
    uint32_t used;        /* links from here on have never been touched */
    uint32_t count;       /* of those that are not free */
    ARRAY(uint32_t) vacant, unflushed;

    /* Commands are gathered here, until they are for another link or it is full. */
    const enet_link *writing_to;
    size_t written;
    uint8_t draft[DATAGRAM_MAX_SENT];
};

/* False when memory runs out. Call enet_endpoint_free in either case. */
bool enet_endpoint_init(enet_endpoint *self);
void enet_endpoint_free(enet_endpoint *self);

/* A link that is connecting, or NULL if all are in use. The listener is not told. */
enet_link *enet_endpoint_add(enet_endpoint *self, const enet_identity *identity);

/* For a client. `random` makes this attempt differ from all others. */
transport_peer *enet_endpoint_connect(enet_endpoint *self, const net_address *server,
                                      uint64_t random);

/* Ends the connecting, and tells the listener. */
void enet_link_open(enet_link *link);

/* Frees the link. If its user has not closed it, the listener is told. */
void enet_link_drop(enet_link *link);

/* Adds a command to the link's next datagram. */
void enet_link_write(enet_link *link, const enet_command *command);

/* Has the next flush attend to the link. */
void enet_link_wake(enet_link *link);

/* Pings a link that is quiet. Call it about ten times a second. */
void enet_link_sweep(enet_link *link);

/* As in transport_ops. */
bool enet_endpoint_send(transport_peer *peer, const message *item);
void enet_endpoint_close(transport_peer *peer, transport_close_mode mode);
void enet_endpoint_flush(enet_endpoint *self);
void enet_endpoint_address(transport_peer *peer, size_t size, datagram_prefix *prefix);

/* Resends, and enforces the deadlines. It may call the listener. Flush afterwards. */
void enet_endpoint_run_timers(enet_endpoint *self);

static inline enet_endpoint *enet_endpoint_of(const enet_link *link)
{
    return (enet_endpoint *)link->peer.via;
}

/* What the other end asks for, within what we allow. */
static inline uint16_t enet_agree_mtu(uint32_t asked)
{
    return (uint16_t)(asked < ENET_MIN_MTU        ? ENET_MIN_MTU
                      : asked > DATAGRAM_MAX_SENT ? DATAGRAM_MAX_SENT
                                                  : asked);
}

#endif
