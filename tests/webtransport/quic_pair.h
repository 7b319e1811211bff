/* A client's and a server's QUIC connection, over a simulated link on a virtual clock. */
#ifndef TESTS_WEBTRANSPORT_QUIC_PAIR_H
#define TESTS_WEBTRANSPORT_QUIC_PAIR_H

#include "protocol/wire/link.h"
#include "server/web/webtransport_retry.h"

typedef struct quic_end {
    quic_host host;
    quic_connection quic;
    ngtcp2_path_storage path;
    simulated_link *outgoing;
    gnutls_certificate_credentials_t credentials;

    uint64_t packets_sent, datagrams_received, stream_bytes_received;
    uint64_t last_datagram_ns, longest_silence_ns; /* between datagrams received */
} quic_end;

typedef struct quic_pair {
    quic_end client, server;
    retry_key key;
} quic_pair;

/* Returns once the message stream is open. */
void pair_open(quic_pair *self, const link_conditions *each_way, uint64_t seed);
void pair_close(quic_pair *self);

void pair_set_conditions(quic_pair *self, const link_conditions *each_way);

/* Delivers packets and runs timers, as an endpoint would. */
void pair_run(quic_pair *self, uint32_t duration_ms);

#endif
