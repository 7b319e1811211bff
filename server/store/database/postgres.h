/* The database on PostgreSQL. Its tables are in the schema `tickwire`. */
#ifndef SERVER_STORE_DATABASE_POSTGRES_H
#define SERVER_STORE_DATABASE_POSTGRES_H

#include "server/store/database/database.h"

/* Connects, and if it `sets_up`, makes the schema unless that exists. The result's status tells:
 * after a failure, only close it. NULL if memory runs out. */
database *postgres_open(const char *url, bool sets_up);

#endif
