/* Renews this daemon's lease, and watches those of the others.
 *
 * No two clocks are compared. A daemon counts its lease from before it sent the last renewal. The
 * others count it from when they first saw that renewal, and only while their own succeed. So the
 * daemon has stopped its games before any other revokes it, and an outage of the store revokes
 * nobody. Safety does not rest on this, but on the store, which refuses a revoked daemon's writes.
 */
#ifndef SERVER_HOSTING_HEARTBEAT_H
#define SERVER_HOSTING_HEARTBEAT_H

#include "server/hosting/fleet/fleet.h"

/* It ends with the fleet's service. False if memory runs out. */
bool heartbeat_start(fleet *self);

#endif
