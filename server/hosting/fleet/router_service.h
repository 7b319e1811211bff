/* Makes the router, runs its timer, and closes it. */
#ifndef SERVER_HOSTING_FLEET_ROUTER_SERVICE_H
#define SERVER_HOSTING_FLEET_ROUTER_SERVICE_H

#include "server/hosting/fleet/router.h"

/* Sets the manager's `router`, if it has a fleet. Add it last, so that it is closed first. */
bool router_service_add(session_manager *manager, error *problem);

#endif
