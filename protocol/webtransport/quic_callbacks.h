/* What ngtcp2 calls. Its user data is the quic_connection. */
#ifndef PROTOCOL_WEBTRANSPORT_QUIC_CALLBACKS_H
#define PROTOCOL_WEBTRANSPORT_QUIC_CALLBACKS_H

#include "protocol/webtransport/quic.h"

extern const ngtcp2_callbacks quic_callbacks;

/* Fails past QUIC_MAX_MEMORY, which bounds whatever the other end can make ngtcp2 keep. */
ngtcp2_mem quic_allocator(quic_connection *self);

bool quic_random_id(ngtcp2_cid *id);

/* Has packets with this id go to the connection. False if it is taken, or memory runs out. */
bool quic_add_id(quic_connection *self, const ngtcp2_cid *id);

#endif
