/* The database on SQLite. A file has a write-ahead log, which each commit flushes to the disk. */
#ifndef SERVER_STORE_DATABASE_SQLITE_H
#define SERVER_STORE_DATABASE_SQLITE_H

#include "server/store/database/database.h"

/* Opens or makes the file, or a database in memory if `path` is NULL. It reads the whole file, and
 * refuses one that is damaged or another program's, without changing it. So it does if `accept`
 * fails. The result's status tells: after a failure, only close it. NULL if memory runs out. */
database *sqlite_open(const char *path, bool (*accept)(database *db));

#endif
