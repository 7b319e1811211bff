/* A limit is tested as the manual states it: the number is accepted, and the next is refused. */
#ifndef TESTS_LIMITS_EDGE_H
#define TESTS_LIMITS_EDGE_H

#include "common/base/error.h"

#include <criterion/criterion.h>
#include <stdint.h>
#include <string.h>

/* Tries something of this size, and returns whether it was allowed. */
typedef bool attempt(uint32_t size, error *refusal);

static inline void expect_edge(attempt *try_size, uint32_t limit, const char *cause)
{
    error refusal = { .text = "" };
    cr_expect(try_size(limit, &refusal), "%u is refused: %s", limit, refusal.text);
    cr_expect_not(try_size(limit + 1, &refusal), "%u is allowed", limit + 1);
    cr_expect(strstr(refusal.text, cause), "'%s' is not in: %s", cause, refusal.text);
}

/* A string of `count` characters, valid until the next call. */
const char *text_of_length(uint32_t count);

/* A different name for each number. It stays valid. */
const char *name_for(uint32_t number);

/* A synced component that is one array of bytes, with a name of its own. It may be changed. */
struct tw_component *byte_component(uint32_t number, uint32_t size);

#endif
