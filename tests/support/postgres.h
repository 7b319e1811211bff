/* A test's own database, on the server that postgres.py runs beside the test program. */
#ifndef TESTS_SUPPORT_POSTGRES_H
#define TESTS_SUPPORT_POSTGRES_H

#include <stdint.h>

/* Makes an empty one, and returns what --store takes for it. */
const char *postgres_create_database(void);

/* Runs SQL there as another program, always on the same connection. Gives the last statement's
 * first value, or zero if it has none. */
int64_t postgres_run(const char *sql);

/* Returns an address that leads to the same database through a relay, which a test can break. */
const char *postgres_start_relay(void);

typedef enum relay_state {
    RELAY_WORKS,
    RELAY_FROZEN, /* connections stay open, and nothing moves */
    RELAY_DOWN    /* it closes every connection */
} relay_state;

void postgres_set_relay(relay_state state);

/* After it has passed on this many more reads from the server, the relay changes its state. */
void postgres_set_relay_after(uint32_t answers, relay_state state);

#endif
