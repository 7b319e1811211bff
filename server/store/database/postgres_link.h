/* One connection to PostgreSQL, in libpq's pipeline mode: commands are queued with PQsend*, and
 * then cost one round trip together. No wait is without a limit. Failures go to the database. */
#ifndef SERVER_STORE_DATABASE_POSTGRES_LINK_H
#define SERVER_STORE_DATABASE_POSTGRES_LINK_H

#include "server/store/database/database.h"

#include <libpq-fe.h>

typedef struct postgres_link {
    database *db;
    char *url;
    PGconn *handle; /* NULL while it is not connected */
    uint32_t queued;

    /* A failure to connect is repeated for a while, so that a queue of calls waits only once. */
    uint64_t next_attempt_us;
    error refusal;
} postgres_link;

/* Checks and copies the URL. Free the link in either case. */
bool postgres_link_init(postgres_link *self, database *db, const char *url);
void postgres_link_free(postgres_link *self);

bool postgres_link_connect(postgres_link *self);

/* Reads what has arrived, without waiting. False if there is no connection, or it has broken. */
bool postgres_link_poll(postgres_link *self);

/* Takes what a PQsend* function returned. */
void postgres_link_queued(postgres_link *self, int sent);

/* Queues a statement that has no parameters. */
void postgres_link_queue(postgres_link *self, const char *sql);

/* Waits for all that is queued, and gives the last result, which the caller clears. NULL if any of
 * them failed. */
PGresult *postgres_link_exchange(postgres_link *self);

#endif
