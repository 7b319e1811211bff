/* Answers a QUIC packet that belongs to no connection, with no state kept and fewer bytes than
 * came. Only a client that returns a Retry's token, and so has proved its address, gets further. */
#ifndef SERVER_WEB_WEBTRANSPORT_RETRY_H
#define SERVER_WEB_WEBTRANSPORT_RETRY_H

#include "protocol/webtransport/quic.h"

typedef struct retry_key {
    uint8_t secret[32];
} retry_key;

/* A client's first packet, once its token is verified. */
typedef struct validated_initial {
    ngtcp2_pkt_hd header; /* points into the packet */
    ngtcp2_cid original_id;
} validated_initial;

/* True if the packet may start a connection. Otherwise it has been answered or dropped. */
bool retry_validate(const retry_key *key, const quic_host *host, const ngtcp2_path *path,
                    const uint8_t *packet, size_t size, validated_initial *validated);

/* Tells the client that it gets no connection. `code` is one of QUIC's transport errors. */
void retry_refuse(const quic_host *host, const ngtcp2_path *path, const ngtcp2_pkt_hd *initial,
                  uint64_t code, const char *reason);

#endif
