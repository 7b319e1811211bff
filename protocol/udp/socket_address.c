#include "protocol/udp/socket_address.h"

#include <assert.h>

socket_address socket_address_of(const net_address *address, int family)
{
    assert(family == AF_INET6 || net_address_is_v4(address));
    socket_address made = { .v6 = { .sin6_family = AF_INET6, .sin6_port = htons(address->port) } };
    if (family == AF_INET6) {
        memcpy(&made.v6.sin6_addr, address->ip, sizeof address->ip);
    } else {
        made.v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = htons(address->port) };
        memcpy(&made.v4.sin_addr, address->ip + NET_ADDRESS_V4_OFFSET, sizeof made.v4.sin_addr);
    }
    return made;
}

net_address socket_address_read(const struct sockaddr *address)
{
    socket_address from;
    net_address read = NET_ADDRESS_V4(0, 0, 0, 0);
    if (address->sa_family == AF_INET) {
        memcpy(&from, address, sizeof from.v4);
        memcpy(read.ip + NET_ADDRESS_V4_OFFSET, &from.v4.sin_addr, sizeof from.v4.sin_addr);
        read.port = ntohs(from.v4.sin_port);
    } else {
        memcpy(&from, address, sizeof from.v6);
        memcpy(read.ip, &from.v6.sin6_addr, sizeof read.ip);
        read.port = ntohs(from.v6.sin6_port);
    }
    return read;
}
