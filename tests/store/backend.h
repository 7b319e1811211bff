/* The database that the tests of the store run on. */
#ifndef TESTS_STORE_BACKEND_H
#define TESTS_STORE_BACKEND_H

#include <stddef.h>

/* For a leaderboard whose ranges split and join, in the time that a test has. */
extern const size_t backend_players;

/* Provides an empty database, and returns what --store takes for it. */
const char *backend_create(void);
void backend_destroy(void);

/* Another program takes a lock that stops all writes, and gives it up. */
void backend_lock(void);
void backend_unlock(void);

#endif
