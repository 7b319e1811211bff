/* UDP datagrams, for the transports that are built on them. */
#ifndef PROTOCOL_TRANSPORT_DATAGRAM_H
#define PROTOCOL_TRANSPORT_DATAGRAM_H

#include "protocol/transport/net_address.h"

enum {
    DATAGRAM_MAX_SENT = 1200,     /* bytes; every path that carries IPv6 or QUIC takes this much */
    DATAGRAM_MAX_RECEIVED = 1500, /* a larger one is dropped */
    DATAGRAM_MAX_PREFIX = 12,
};

typedef struct net_path {
    net_address local, remote;
} net_path;

typedef struct udp_datagram {
    net_path path;
    uint32_t size;
    uint8_t bytes[DATAGRAM_MAX_SENT];
} udp_datagram;

/* Where a datagram goes, and what its transport puts before the payload. */
typedef struct datagram_prefix {
    net_path path;
    uint8_t size;
    uint8_t bytes[DATAGRAM_MAX_PREFIX];
} datagram_prefix;

/* The bytes last for the call. */
typedef void datagram_handler(void *context, const net_path *path, const uint8_t *bytes,
                              size_t size);

#endif
