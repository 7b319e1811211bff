/* Copies a SQLite store into an empty one in PostgreSQL. */
#ifndef SERVER_STORE_DATABASE_IMPORT_H
#define SERVER_STORE_DATABASE_IMPORT_H

#include "server/store/database/database.h"

typedef struct import_counts {
    uint64_t values, characters;
} import_counts;

/* Call it in a transaction of the target, which takes any failure. */
import_counts import_tables(const char *file, database *target);

#endif
