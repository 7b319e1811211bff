/* A client on plain ENet, so that a test can send what the client library never would. */
#ifndef TESTS_SUPPORT_RAW_CLIENT_H
#define TESTS_SUPPORT_RAW_CLIENT_H

#include "protocol/secure/key_exchange.h"
#include "protocol/wire/handshake.h"

#include <enet/enet.h>
#include <stdint.h>

typedef struct raw_client {
    /* Set before raw_connect, or leave zero. */
    const char *from;      /* an address on loopback */
    credential credential; /* replaced by the resume token, once one comes */
    uint32_t mtu, bandwidth, channels;
    hello hello;
    bool withholds_hello; /* it sends no hello after the server's answer */

    bool connected, disconnected;
    bool encrypted;                             /* it has the keys, and encrypts what it sends */
    bool may_retry;                             /* its goodbye was not final */
    bool has_token;                             /* it has been given a resume token */
    uint32_t reliable_count, unsequenced_count; /* of messages from a session */
    uint32_t keepalives;
    error goodbye; /* empty until one comes */

    ENetHost *host;
    ENetPeer *peer;
    key_exchange exchange;
    connection_keys keys;
} raw_client;

/* Connects to a port on loopback. Nothing is sent until the first raw_poll. */
void raw_connect(raw_client *self, uint16_t port);
void raw_poll(raw_client *self);

/* Closes the socket without telling the server. */
void raw_free(raw_client *self);

/* Each sends at once. The bytes are those of `data`, or zeros if it is NULL. raw_send never
 * encrypts them. */
void raw_send(raw_client *self, uint8_t channel, uint32_t flags, const void *data, size_t size);
void raw_send_reliable(raw_client *self, const void *data, size_t size);
void raw_send_unreliable(raw_client *self, const void *data, size_t size);

/* Queues a message on any peer, encrypted unless `keys` is NULL. */
void raw_queue(ENetPeer *peer, cipher *keys, const message *payload);

/* Sends an offer. The poll that reads the answer then sends the hello. */
void raw_begin_handshake(raw_client *self, const char *session);
void raw_send_hello(raw_client *self);
void raw_send_version(raw_client *self, uint32_t version); /* in an offer with nothing else */
void raw_quit(raw_client *self);

/* Sends a UDP datagram of zeros, bypassing ENet. */
void raw_send_datagram(raw_client *self, size_t size);

#endif
