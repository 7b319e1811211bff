/* A client's and a server's WebTransport session on a real QUIC connection, in memory. A script
 * makes either end break the rules, at any moment from the TLS handshake on. */
#ifndef TESTS_FUZZ_WEBTRANSPORT_PAIR_H
#define TESTS_FUZZ_WEBTRANSPORT_PAIR_H

#include "tests/fuzz/script.h"

void webtransport_pair_run(const uint8_t *data, size_t size);

/* Each seed is `first_byte` and then a script. */
void webtransport_pair_make_seeds(uint8_t first_byte, seed_sink *emit);

#endif
