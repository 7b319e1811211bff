/* The address of a connection's end, in one form for both families. */
#ifndef PROTOCOL_TRANSPORT_NET_ADDRESS_H
#define PROTOCOL_TRANSPORT_NET_ADDRESS_H

#include "common/base/little_endian.h"

#include <stdbool.h>
#include <string.h>

/* IPv6, or IPv4 in its mapped form, ::ffff:a.b.c.d. */
typedef struct net_address {
    uint8_t ip[16];
    uint16_t port;
} net_address;

#define NET_ADDRESS_V4(a, b, c, d) ((net_address){ .ip = { [10] = 0xff, 0xff, a, b, c, d } })
#define NET_ADDRESS_V6_LOOPBACK ((net_address){ .ip = { [15] = 1 } })
enum { NET_ADDRESS_V4_OFFSET = 12 };

static inline bool net_address_is_v4(const net_address *address)
{
    return memcmp(address->ip, NET_ADDRESS_V4(0, 0, 0, 0).ip, NET_ADDRESS_V4_OFFSET) == 0;
}

static inline bool net_address_equals(const net_address *a, const net_address *b)
{
    return memcmp(a->ip, b->ip, sizeof a->ip) == 0 && a->port == b->port;
}

static inline bool net_address_has_ip(const net_address *address, net_address other)
{
    return memcmp(address->ip, other.ip, sizeof other.ip) == 0;
}

/* 0.0.0.0 or [::], on which a server listens to all its addresses. */
static inline bool net_address_is_wildcard(const net_address *address)
{
    return net_address_has_ip(address, NET_ADDRESS_V4(0, 0, 0, 0)) ||
           net_address_has_ip(address, (net_address){ 0 });
}

static inline bool net_address_is_loopback(const net_address *address)
{
    return net_address_is_v4(address) ? address->ip[NET_ADDRESS_V4_OFFSET] == 127
                                      : net_address_has_ip(address, NET_ADDRESS_V6_LOOPBACK);
}

/* For limits on an address; never zero. One IPv6 subscriber has all that share 64 bits. */
static inline uint64_t net_address_host_key(const net_address *address)
{
    uint64_t key = le_load_64(address->ip + (net_address_is_v4(address) ? 8 : 0));
    return key ? key : 1;
}

static inline bool net_address_same_host(const net_address *a, const net_address *b)
{
    return net_address_host_key(a) == net_address_host_key(b);
}

/* No such limit applies to 127.0.0.1 and [::1], where load tests come from. */
static inline bool net_address_is_exempt(const net_address *address)
{
    return net_address_has_ip(address, NET_ADDRESS_V4(127, 0, 0, 1)) ||
           net_address_has_ip(address, NET_ADDRESS_V6_LOOPBACK);
}

#endif
