/* What each fuzz target defines. It aborts if a check fails. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes seeds from what the product really sends, so that they never go stale. */
typedef void seed_sink(const void *data, size_t size);
void target_make_seeds(seed_sink *emit);

/* How many inputs were accepted to their end. Every seed must be, or it covers little. */
extern uint64_t target_accepted;

#define REQUIRE(condition) \
    ((condition)           \
         ? (void)0         \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
