/* Gives a session back to the fleet, once all that its host wrote is in the store. A host takes its
 * session as it loads the save: see stored_saves_load. */
#ifndef SERVER_HOSTING_FLEET_OWNERSHIP_H
#define SERVER_HOSTING_FLEET_OWNERSHIP_H

#include "server/hosting/host/host_table.h"

/* For a host whose session has made its last call. It does nothing without a fleet. */
void ownership_release(session_host *host);

/* For a session that was given to this daemon, which cannot start it. */
void ownership_decline(fleet *self, const char *name);

/* Sends again the releases that have failed. */
void ownership_retry(fleet *self);

#endif
