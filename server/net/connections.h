/* Every connection: what it receives and is sent, and the limits that it is held to. */
#ifndef SERVER_NET_CONNECTIONS_H
#define SERVER_NET_CONNECTIONS_H

#include "protocol/carrier/carrier.h"
#include "protocol/wire/wire.h"
#include "server/net/express.h"
#include "server/net/gate.h"

/* ENet allocates what a message's first fragment claims, and ignores a message larger than this.
 * It is above our own limit so that whoever is just past that one can be told. */
enum { CONNECTION_MAX_REASSEMBLY = 2 * WIRE_MAX_FROM_CLIENT };

typedef struct connection connection;

typedef struct connections {
    net_config config;
    ENetHost *host;
    connection *slots; /* one for each of ENet's peers */
    gate gate;
    express *express;
    uint32_t admitted;
    uint32_t pending; /* in the handshake */
    uint32_t open;    /* admitted, pending or parting */
    bool closed;      /* to newcomers, who are given closed_reason */
    error closed_reason;
    bool unsent;     /* ENet was given packets since the caller last cleared this */
    uint64_t now_us; /* the caller sets it before each call */
    control_writer writer;
    uint8_t plain[WIRE_MAX_FROM_CLIENT]; /* the payload that is being handled */
} connections;

/* The host is borrowed, and must be destroyed first, as its packets point at the slots. */
bool connections_init(connections *self, const net_config *config, ENetHost *host, error *problem);
void connections_free(connections *self);

/* A carrier_handler, whose context is the connections. */
void connections_handle(void *context, const ENetEvent *event);

void connections_send(connections *self, const message_batch *outbox);
void connections_dismiss(connections *self, const void *owner, const error *reason);
void connections_close_all(connections *self, const char *reason);

/* Enforces the deadlines and rates. Call it several times a second. */
void connections_sweep(connections *self);

#endif
