/* The server's port: ENet on a libuv loop. It greets clients, holds each to its limits, and trades
 * letters with whatever admitted it. All of it runs on the loop's thread. */
#ifndef SERVER_NET_NET_H
#define SERVER_NET_NET_H

#include "common/base/address.h"
#include "protocol/wire/join.h"
#include "protocol/wire/message.h"

#include <tickwire/schema.h>
#include <uv.h>

enum {
    /* ENet has 4,095 peers. Some are kept spare, to tell those who come too late why. */
    NET_MAX_CLIENTS = 4000,
    NET_SPARE_PEERS = 95,

    /* For each connection. Past any of them it is closed. */
    NET_MAX_MESSAGES_PER_SECOND = 1000,
    NET_MAX_BYTES_PER_SECOND = 512 * 1024, /* received, with ENet's own commands */
    NET_MAX_QUEUED_BYTES = 4 << 20,        /* sent reliably and not yet acknowledged */

    NET_SOCKET_BUFFER_BYTES = 4 << 20, /* asked of the system */
};

typedef struct net net;

/* A client that has passed the handshake. */
typedef struct net_applicant {
    uint32_t connection;
    uint64_t time_us;
    char session[TW_MAX_NAME + 1]; /* empty for the default */
    join_request join;
} net_applicant;

typedef struct net_config {
    host_port listen;
    uint32_t max_clients;
    uint32_t handshake_timeout_ms; /* from the first datagram to the hello */
    uint32_t idle_timeout_ms;
    uint32_t max_pending;     /* handshakes under way; zero for no limit but the peers */
    uint32_t max_per_address; /* connections from one address but 127.0.0.1; zero for no limit */

    /* With a secret, every client needs a ticket for this audience. Both are copied. */
    const char *audience;
    const uint8_t *secret;
    size_t secret_size;

    /* Returns the connection's owner, or NULL with the reason to give the client. */
    void *(*admit)(void *context, const net_applicant *applicant, error *refusal);
    void *context;

    /* Takes an admitted connection's letters, of which the last is one CLOSE, if the client quit,
     * or else one LOST. False says that there is no room for the letter, which if it is reliable
     * costs the connection. Neither callback may call the net. */
    bool (*deliver)(void *owner, const message *item);
} net_config;

typedef struct net_stats {
    uint16_t port;
    uint32_t receive_buffer_bytes; /* as the system granted it */
    uint32_t clients;
    uint64_t datagrams_received;
    uint64_t socket_errors;
} net_stats;

net *net_open(uv_loop_t *loop, const net_config *config, error *problem);

/* Gives every client the reason, and waits up to two seconds for them to hear it. No callback is
 * made after this returns. The net frees itself as the loop runs on. */
void net_close(net *self, const char *reason);

/* Queues letters, ignoring those for connections that have ended. A CLOSE and a LOST both give the
 * client their reason, but after a LOST it may resume. All leave within a few milliseconds, with
 * whatever else is queued by then, or at net_flush. */
void net_send(net *self, const message_batch *outbox);
void net_flush(net *self);

/* Closes every connection of one owner. */
void net_dismiss(net *self, const void *owner, const error *reason);

/* The socket is read in batches. This delivers now what would otherwise wait for the next. */
void net_collect(net *self);

net_stats net_statistics(const net *self);

#endif
