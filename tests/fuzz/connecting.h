/* A whole client, against a server that follows a script: it may answer the key exchange, and then
 * send anything under the right keys. That reaches resume tokens, waiting, `found` and redirects.
 */
#ifndef TESTS_FUZZ_CONNECTING_H
#define TESTS_FUZZ_CONNECTING_H

#include "tests/fuzz/script.h"

void connecting_run(const uint8_t *data, size_t size);

/* Each seed is `first_byte` and then a script. */
void connecting_make_seeds(uint8_t first_byte, seed_sink *emit);

#endif
