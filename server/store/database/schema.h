/* The store's tables. The version of a database's format is how many migrations it has had. */
#ifndef SERVER_STORE_DATABASE_SCHEMA_H
#define SERVER_STORE_DATABASE_SCHEMA_H

#include "server/store/database/database.h"

/* Each fails if the database's format is too new for this program. The first is for use inside a
 * transaction. A migration is done whole or not at all, and by one daemon. */
uint64_t schema_read_version(database *db);
bool schema_check(database *db);
bool schema_migrate(database *db);

#endif
