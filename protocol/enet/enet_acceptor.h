/* A server's ENet endpoint: answers connects, and finds the link that a datagram is for.
 *
 * A link is found by its address together with its id, so ENet's 4,095 ids limit only the links of
 * one client socket. A connect gets one reply and no link. It is noted in a table of fixed size,
 * where a later one may take its place, and becomes a link when the client uses the id that the
 * reply gave it. So connects that are never followed up hold nothing that a player needs. */
#ifndef PROTOCOL_ENET_ENET_ACCEPTOR_H
#define PROTOCOL_ENET_ENET_ACCEPTOR_H

#include "common/base/map.h"
#include "protocol/enet/enet_endpoint.h"

enum { ENET_HALF_OPEN_CONNECTS = 1 << 16 };

typedef struct enet_acceptor {
    /* Set these before enet_acceptor_init. */
    enet_endpoint endpoint;
    uint32_t max_per_address; /* links, for one that is not exempt; zero for no limit */
    uint32_t handshake_timeout_ms;
    uint8_t secret[16]; /* random, so that nobody can choose addresses that collide */

    hash_map by_address, host_counts;
    struct half_open *half_open;
} enet_acceptor;

/* False when memory runs out. Call enet_acceptor_free in either case. */
bool enet_acceptor_init(enet_acceptor *self);
void enet_acceptor_free(enet_acceptor *self);

/* A datagram_handler. */
void enet_acceptor_receive(void *acceptor, const net_path *path, const uint8_t *bytes, size_t size);

#endif
