/* The service behind tw_store. It has no thread, and makes no file, until its first call.
 *
 * The daemon calls it as a session does: it writes a call (server/calls/store_call.h), and gives it
 * to services_call with a service_caller of its own. */
#ifndef SERVER_STORE_STORE_H
#define SERVER_STORE_STORE_H

#include "server/services/service.h"
#include "server/store/database/address.h"

/* The arguments are store_address_parse's. A database that exists is opened and migrated now, so
 * this waits for it. */
service *store_create(const char *address, const char *state_dir, error *problem);

/* For a shared store, before its first call: takes a lease, which fences every write from now on,
 * and is given up with the service. Returns the daemon's id, or zero. Notices are handled on the
 * store's thread. */
uint64_t store_join_fleet(service *base, uint32_t lease_ms, notice_handler *on_notice,
                          void *context, error *problem);

#endif
