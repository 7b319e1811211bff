/* A limit is tested as the manual states it: the number itself must do, and the next must not. */
#ifndef TESTS_LIMITS_EDGE_H
#define TESTS_LIMITS_EDGE_H

#include "common/base/error.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

/* Tries something of this size, and says whether it was allowed. */
typedef bool attempt(uint32_t size, error *refusal);

static inline void expect_edge(attempt *try_size, uint32_t most, const char *cause)
{
    error refusal = { .text = "" };
    cr_expect(try_size(most, &refusal), "%u is refused: %s", most, refusal.text);
    cr_expect_not(try_size(most + 1, &refusal), "%u is allowed", most + 1);
    cr_expect(strstr(refusal.text, cause), "'%s' is not in: %s", cause, refusal.text);
}

/* So many letters, until the next call. */
const char *messages(uint32_t count);

/* A different name for each number, for ever. */
const char *name_for(uint32_t number);

/* A synced component that is one array of bytes, with a name of its own. It may be changed. */
struct tw_component *slab(uint32_t number, uint32_t size);

#endif
