/* Bounds what ENet holds for a peer while a reliable message is missing.
 *
 * At `maximumWaitingData` ENet refuses every message, even the missing one, so the connection never
 * recovers. We stop taking messages that are out of order at half of that, which leaves space for
 * the one that releases them. What is not taken is not acknowledged, and is sent again. */
#ifndef PROTOCOL_ENET_ENET_REORDERING_H
#define PROTOCOL_ENET_ENET_REORDERING_H

#include <enet/enet.h>

/* Makes the host hold about `bytes` out of order for each peer, and at most twice that in all. */
void enet_reordering_limit(ENetHost *host, size_t bytes);

/* The host's `intercept`, which any that replaces it must call. One if ENet is to skip the
 * datagram.
 */
int ENET_CALLBACK enet_reordering_intercept(ENetHost *host, ENetEvent *event);

#endif
