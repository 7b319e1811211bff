/* A client made of bare ENet, so that a test can say what the client library never would. */
#ifndef TESTS_SUPPORT_RAW_CLIENT_H
#define TESTS_SUPPORT_RAW_CLIENT_H

#include "protocol/base/error.h"

#include <enet/enet.h>
#include <stdint.h>

typedef struct raw_client {
    /* Set before raw_connect, or leave zero. */
    uint32_t mtu, bandwidth, channels;

    ENetHost *host;
    ENetPeer *peer;
    bool connected, disconnected;
    uint32_t reliable_count, unsequenced_count;
    error goodbye; /* empty until one comes */
} raw_client;

/* To a port on loopback. Nothing is sent until the first raw_poll. */
void raw_connect(raw_client *self, uint16_t port);
void raw_poll(raw_client *self);

/* Closes the socket without a word. */
void raw_free(raw_client *self);

/* Each sends at once. The bytes are those of `data`, or zeros if it is NULL. */
void raw_send(raw_client *self, uint8_t channel, uint32_t flags, const void *data, size_t size);
void raw_send_reliable(raw_client *self, const void *data, size_t size);
void raw_send_unreliable(raw_client *self, const void *data, size_t size);
void raw_send_hello(raw_client *self, uint32_t version, const char *session);

/* A UDP datagram of zeros, beneath ENet. */
void raw_send_datagram(raw_client *self, size_t size);

#endif
