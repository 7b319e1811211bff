/* The store's tables. The version of a database's format is how many migrations it has had. */
#ifndef SERVER_STORE_SCHEMA_H
#define SERVER_STORE_SCHEMA_H

#include "server/store/database.h"

/* Each fails if the format is newer than this program's. A migration is done whole or not at all.
 */
bool schema_check(database *db);
bool schema_migrate(database *db);

#endif
