#include "protocol/udp/socket_address.h"

#include <arpa/inet.h>
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <unistd.h>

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

/* Names. */

/* Connecting a datagram socket sends nothing. */
static bool has_route(const struct addrinfo *candidate)
{
    int probe = socket_open(candidate->ai_family, SOCK_DGRAM);
    bool connected = probe >= 0 && connect(probe, candidate->ai_addr, candidate->ai_addrlen) == 0;
    if (probe >= 0)
        close(probe);
    return connected;
}

static const struct addrinfo *choose(const struct addrinfo *candidates)
{
    const struct addrinfo *best = candidates;
    int best_rank = 0;
    for (const struct addrinfo *each = candidates; each && candidates->ai_next;
         each = each->ai_next) {
        int rank = 2 * has_route(each) + (each->ai_family == AF_INET);
        if (rank > best_rank)
            best = each, best_rank = rank;
    }
    return best;
}

bool socket_resolve(const host_port *name, net_address *resolved, error *problem)
{
    struct addrinfo *found, hints = { .ai_socktype = SOCK_DGRAM };
    hints.ai_flags = name->host[0] == '[' ? AI_NUMERICHOST : 0;
    if (getaddrinfo(address_bare_host(name).text, NULL, &hints, &found) != 0)
        return error_fail(problem, "unknown host '%.200s'", name->host);
    *resolved = socket_address_read(choose(found)->ai_addr);
    resolved->port = name->port;
    freeaddrinfo(found);
    return true;
}

bool socket_host_is_literal(const host_port *name)
{
    return name->host[0] == '[' || inet_pton(AF_INET, name->host, &(struct in_addr){ 0 }) == 1;
}

/* Sockets. */

static int close_and_fail(int descriptor)
{
    int failure = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = failure;
    return -1;
}

int socket_open(int family, int type)
{
    int opened = socket(family, type, 0);
    bool works = opened >= 0 && fcntl(opened, F_SETFD, FD_CLOEXEC) == 0 &&
                 fcntl(opened, F_SETFL, O_NONBLOCK) == 0;
    return works ? opened : close_and_fail(opened);
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

int socket_open_bound(net_address *local, int type)
{
    int family = socket_family(local), opened = socket_open(family, type);
    socket_address address = socket_address_of(local, family);
    if (opened < 0 || (family == AF_INET6 && !set_option(opened, IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
        (type == SOCK_STREAM && !set_option(opened, SOL_SOCKET, SO_REUSEADDR, 1)) ||
        bind(opened, &address.any, socket_address_size(&address.any)) != 0 ||
        getsockname(opened, &address.any, &(socklen_t){ sizeof address }) != 0)
        return close_and_fail(opened);
    *local = socket_address_read(&address.any);
    return opened;
}
