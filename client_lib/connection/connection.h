/* The client's side of the handshake, the cipher and resuming, on any transport.
 *
 * A client has up to two connections. The active one has keys, and the pending one is exchanging
 * them. An active connection that goes silent is kept until the server answers a pending one,
 * because the server may only have paused. */
#ifndef CLIENT_LIB_CONNECTION_CONNECTION_H
#define CLIENT_LIB_CONNECTION_CONNECTION_H

#include "client_lib/connection/options.h"
#include "client_lib/core/client.h"
#include "protocol/secure/key_exchange.h"

typedef struct client_connection {
    uint32_t id;          /* which its messages carry; zero if there is no connection */
    transport_peer *peer; /* NULL once closed, though the simulated network may hold messages */
} client_connection;

typedef struct connector {
    tw_client *client;
    connection_options options;
    transport *via; /* kept to the end, so that no socket closes while the program waits on it */

    client_connection pending;
    key_exchange exchange;
    uint32_t attempts;
    uint32_t refusals;  /* pending connections in a row that ended with a "retry" */
    uint64_t retry_us;  /* after such a refusal, when to connect again; else zero */
    bool reached;       /* some connection to the present server has opened */
    uint32_t redirects; /* since the last welcome */

    client_connection active;
    connection_keys keys;
    bool hello_sent;    /* on any connection */
    bool authenticated; /* the server has shown that it has the active connection's keys */
    bool welcomed;      /* on the active connection */
    bool lost;          /* the core has been told that the client is resuming */
    error last_retry;   /* the reason in the server's last "retry", until the next welcome */

    simulated_link *up, *down; /* both NULL if nothing is simulated */
    message_batch outbox;
    ARRAY(uint8_t) plain; /* the decrypted payload that is being handled */

    /* Time is counted from the first poll. */
    bool polled;
    double first_poll_seconds;
    uint64_t now_us;
    uint64_t received_us; /* from the session, or the last progress of the first join */
    uint64_t progress_us; /* the last step of the newest connection, from its start on */
    bool more_to_read;
} connector;

/* Each of these closes the client if it fails. */

/* Starts a pending connection, in place of any other. */
void connector_connect(connector *self);

/* Handles an OPEN, a CLOSE, or a message that is still encrypted. */
void connector_receive(connector *self, const message *item);

/* Sends a plain message through the simulated network, if any, and then to connector_transmit. */
void connector_send(connector *self, const message *item);
void connector_transmit(connector *self, const message *item);

/* Whether another connection may be started. A first hello may have used up the ticket or made a
 * player, so after that only a resume token will do. */
bool connector_may_reconnect(const connector *self);

/* Tells the core that the client is resuming, unless it knows. */
void connector_mark_lost(connector *self);

/* Closes the client, and adds the reason of any "retry" to this one. */
void connector_close_client(connector *self, const error *reason);

/* Each ends both connections. After an abort the server keeps the player slot. */
void connector_abort(connector *self);
void connector_quit(connector *self);

#endif
