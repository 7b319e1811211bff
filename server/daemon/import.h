/* Moves a game from one daemon to a fleet, by copying its store and its saves into PostgreSQL. */
#ifndef SERVER_DAEMON_IMPORT_H
#define SERVER_DAEMON_IMPORT_H

#include "common/base/error.h"

/* `path` is a state directory, or only a store's file. `address` must be of an empty store in
 * PostgreSQL, which gets all or nothing. It prints what it has copied. */
bool import_state(const char *path, const char *address, error *problem);

#endif
