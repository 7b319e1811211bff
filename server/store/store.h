/* The service behind tw_store. It has no thread, and makes no file, until its first call.
 *
 * The daemon calls it as a session does: it writes a call (server/calls/store_call.h), and gives it
 * to services_call with a service_caller of its own. */
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "server/services/service.h"

/* `address` is "sqlite:PATH". Without one the store is in the state directory, and without that in
 * memory. A database that exists is opened and migrated now, so this waits for the disk. */
service *store_create(const char *address, const char *state_dir, error *problem);

/* Whether store_create would succeed. It migrates nothing. */
bool store_check(const char *address, const char *state_dir, error *problem);

/* The path in an address, or NULL if it names no file. */
const char *store_file(const char *address);

#endif
