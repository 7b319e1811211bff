/* Moves a game from one daemon to a fleet, by copying its SQLite store into PostgreSQL. */
#ifndef SERVER_STORE_IMPORT_H
#define SERVER_STORE_IMPORT_H

#include "common/base/error.h"

/* `path` is the store's file, or a state directory. `address` must be of an empty store in
 * PostgreSQL, which gets all or nothing. It prints what it has copied. */
bool import_store(const char *path, const char *address, error *problem);

#endif
