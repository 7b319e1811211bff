/* The two services that take the sessions' handoffs (server/calls/handoff.h). They run on the
 * loop's thread. */
#ifndef SERVER_HOSTING_TRANSFERS_HANDOFF_SERVICE_H
#define SERVER_HOSTING_TRANSFERS_HANDOFF_SERVICE_H

#include "server/hosting/host/host_table.h"

/* After the store, so that they are destroyed before it. */
bool handoff_services_add(session_manager *manager, error *problem);

#endif
