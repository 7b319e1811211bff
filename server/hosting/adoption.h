/* Restores the sessions that other daemons have left behind, or have handed to this one. */
#ifndef SERVER_HOSTING_ADOPTION_H
#define SERVER_HOSTING_ADOPTION_H

#include "server/hosting/fleet/fleet.h"

/* Starts or gives up each session that this daemon has been given, from its row of FLEET_SURVEY. */
void adoption_settle(fleet *self, const tw_row *const *sessions, uint32_t count);

/* How many this daemon should take now, of those that wait for one. */
uint32_t adoption_share(fleet *self, uint32_t orphans);

#endif
