/* What the commands of an ENet datagram do to their link. */
#ifndef PROTOCOL_ENET_ENET_INCOMING_H
#define PROTOCOL_ENET_ENET_INCOMING_H

#include "protocol/enet/enet_endpoint.h"

/* Takes a datagram whose header names this link, and that came from its address. It calls the
 * listener, and may free the link. */
void enet_link_receive(enet_link *link, const enet_header *header, enet_reader *commands);

/* A datagram_handler for a client's endpoint, which ignores all but its server. */
void enet_client_receive(void *endpoint, const net_path *path, const uint8_t *bytes, size_t size);

#endif
