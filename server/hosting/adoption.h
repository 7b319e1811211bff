/* Restores the sessions that other daemons have left behind, or have handed to this one. */
#ifndef SERVER_HOSTING_ADOPTION_H
#define SERVER_HOSTING_ADOPTION_H

#include "server/hosting/fleet/fleet.h"

/* For a session that the store has given to this daemon. */
void adoption_restore(fleet *self, const char *name);

/* How many this daemon should take now, of those that wait for one. */
uint32_t adoption_share(fleet *self, uint32_t orphans);

#endif
