/* Our addresses to and from the system's, and sockets of either family, on POSIX and Windows. */
#ifndef PROTOCOL_UDP_SOCKET_ADDRESS_H
#define PROTOCOL_UDP_SOCKET_ADDRESS_H

#include "common/base/address.h"
#include "protocol/transport/transport.h"

#ifdef _WIN32
#include <ws2tcpip.h>
#else
#include <netinet/in.h>
#include <sys/socket.h>
#endif

typedef union socket_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

static inline int socket_family(const net_address *address)
{
    return net_address_is_v4(address) ? AF_INET : AF_INET6;
}

static inline socklen_t socket_address_size(const struct sockaddr *address)
{
    return address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
}

/* For a socket of this family. One of AF_INET6 takes IPv4 addresses too, in their mapped form. */
socket_address socket_address_of(const net_address *address, int family);
net_address socket_address_read(const struct sockaddr *address);

/* Windows needs a start before any call below, and a stop for each start that succeeded. */
bool sockets_start(error *problem);
void sockets_stop(void);

/* May block, to look up a name. Of a name's addresses it prefers one that this host has a route to,
 * and then IPv4, which is what a daemon listens on by default. It refuses a link-local one. */
bool socket_resolve(const host_port *name, net_address *resolved, error *problem);

/* Whether the host is given as an IP address, and not by name. */
bool socket_host_is_literal(const host_port *name);

/* Each returns a socket that does not block, or -1 and errno. A bound one on [::] takes both
 * families, and its port replaces a port of zero. It is for servers, so Windows has none. */
int socket_open(int family, int type);
int socket_open_bound(net_address *local, int type);
void socket_close(int descriptor);

/* Says "cannot ACTION" and why the last call on a socket failed, and returns false. */
bool socket_fail(error *problem, const char *action);

/* For datagram sockets. A datagram that the system refuses is lost. */
bool socket_connect(int descriptor, const struct sockaddr *to);
void socket_set_receive_buffer(int descriptor, int bytes);
void socket_send_to(int descriptor, const struct sockaddr *to, const void *bytes, size_t size);

/* The datagram's size, zero for something to skip, or -1 if nothing waits. */
int socket_receive_from(int descriptor, socket_address *from, void *bytes, size_t capacity);

#endif
