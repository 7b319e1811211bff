/* Gives each test of a suite a fresh world. A test fails if it leaves an error unread. */
#ifndef TESTS_ECS_SUITE_H
#define TESTS_ECS_SUITE_H

#include "tests/ecs/fixture.h"

#include <criterion/criterion.h>

extern tw_world *world;

void suite_open(void);
void suite_close(void);

#define WORLD_SUITE(name) TestSuite(name, .init = suite_open, .fini = suite_close)

/* Takes the world's error, which must contain `words`. */
void expect_error(const char *words);

/* How many entities a query finds. */
uint32_t count_matches(const tw_term *terms, tw_entity target);

/* Adds the chunk's count to the uint32_t that is its context. */
void count_chunk(tw_chunk *chunk);

#endif
