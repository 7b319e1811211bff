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
