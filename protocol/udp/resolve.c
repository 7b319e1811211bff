/* From a host's name to its address. */
#include "protocol/udp/socket_address.h"

#ifndef _WIN32
#include <arpa/inet.h>
#include <netdb.h>
#endif

/* Connecting a datagram socket sends nothing. */
static bool has_route(const struct addrinfo *candidate)
{
    int probe = socket_open(candidate->ai_family, SOCK_DGRAM);
    bool connected = probe >= 0 && socket_connect(probe, candidate->ai_addr);
    if (probe >= 0)
        socket_close(probe);
    return connected;
}

/* In fe80::/10. */
static bool is_link_local(const struct addrinfo *candidate)
{
    net_address address = socket_address_read(candidate->ai_addr);
    return address.ip[0] == 0xfe && (address.ip[1] & 0xc0) == 0x80;
}

static const struct addrinfo *choose(const struct addrinfo *candidates)
{
    const struct addrinfo *best = candidates;
    int best_rank = 0;
    for (const struct addrinfo *each = candidates; each && candidates->ai_next;
         each = each->ai_next) {
        int rank = is_link_local(each) ? 0 : 1 + 2 * has_route(each) + (each->ai_family == AF_INET);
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
    const struct addrinfo *chosen = choose(found);
    bool is_usable = !is_link_local(chosen);
    if (is_usable) {
        *resolved = socket_address_read(chosen->ai_addr);
        resolved->port = name->port;
    }
    freeaddrinfo(found);
    return is_usable ||
           error_fail(problem, "%.150s is link-local, " ADDRESS_NO_LINK_LOCAL, name->host);
}

bool socket_host_is_literal(const host_port *name)
{
    return name->host[0] == '[' || inet_pton(AF_INET, name->host, &(struct in_addr){ 0 }) == 1;
}
