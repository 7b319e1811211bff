/* A daemon that hosts faulty_game.c from game.so, in a scratch directory. */
#ifndef TESTS_ISOLATION_FIXTURE_H
#define TESTS_ISOLATION_FIXTURE_H

#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

/* Writes game.so with this order built in, or with none for "". */
void build_faulty(const char *order);

#define START_FAULTY(...) \
    START_DAEMON(&tickwired, "--game", "game.so", "--dry-run-timeout", "2", __VA_ARGS__)

#endif
