/* What each fuzz target defines. It aborts if the product breaks a promise. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Makes seeds from what the product really sends, so that they never go stale. */
typedef void seed_keeper(const void *data, size_t size);
void target_sow(seed_keeper *keep);

/* How many inputs were accepted to their end. A seed that is not would lead nowhere. */
extern uint64_t target_accepted;

#define REQUIRE(condition) \
    ((condition)           \
         ? (void)0         \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

#endif
