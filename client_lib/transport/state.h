/* What a transport is made of. It has up to two connections on its one socket: the line, which has
 * keys, and a call, which is getting them. A line that falls quiet is kept until a call is
 * answered, since the server may only have paused. */
#ifndef CLIENT_LIB_TRANSPORT_STATE_H
#define CLIENT_LIB_TRANSPORT_STATE_H

#include "client_lib/core/client.h"
#include "client_lib/transport/options.h"
#include "protocol/carrier/carrier.h"
#include "protocol/secure/key_exchange.h"

typedef struct connection {
    uint32_t id;    /* which its letters carry; zero if there is no connection */
    ENetPeer *peer; /* NULL once ENet's side is over, though letters may still be on their way */
} connection;

typedef struct transport {
    tw_client *client;
    transport_options options;
    ENetAddress server;
    ENetHost *host; /* kept until the end, so that the socket never closes under a sleeper */

    connection call;
    key_exchange offered;
    uint32_t calls_made;
    bool reached; /* the server has picked up a call */

    connection line;
    connection_keys keys;
    bool proven;   /* the server has sealed something on this line */
    bool welcomed; /* on this line, so the core and the session understand each other */
    bool lost;     /* the game was joined, and the core has been told that it is out of reach */
    error setback; /* why the server last put the client off, until the game is back */

    simulated_link *up, *down; /* both NULL on the real network alone */
    message_batch outbox;
    ARRAY(uint8_t) plain; /* the payload that is being delivered */

    /* Time is counted from the first poll. */
    bool polled;
    double first_poll_seconds;
    uint64_t now_us;
    uint64_t heard_us;    /* the game, or before the first welcome any step towards it */
    uint64_t progress_us; /* the last step of the newest connection, from its dialling on */
    bool more_to_read;
} transport;

/* In connections.c. Each closes the client if it fails. */

/* Begins a call, in place of any other. */
void transport_dial(transport *self);

/* Takes what a connection received, still sealed: OPEN, RELIABLE, UNRELIABLE or CLOSE. */
void transport_deliver(transport *self, const message *item);

/* Sends a plain letter by way of the simulated network, or sends it now that it has crossed it. */
void transport_post(transport *self, const message *item);
void transport_transmit(transport *self, const message *item);

/* Tells the core that the game is out of reach. */
void transport_lose(transport *self);

/* Closes the client, and adds any setback to the reason. */
void transport_close(transport *self, const error *reason);

/* Ends both connections, and gives up the seat. */
void transport_quit(transport *self);

/* For a client that has failed: its player did not choose to go, so the seat is held. */
void transport_hang_up(transport *self);

#endif
