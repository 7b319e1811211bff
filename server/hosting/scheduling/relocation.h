/* A daemon that drains moves its sessions to other daemons, and their players follow.
 *
 * A session that has a successor takes no new player or transfer. Once those under way are over, it
 * stops and is saved as at a shutdown. Its clients resume meanwhile, and wait to be redirected. */
#ifndef SERVER_HOSTING_SCHEDULING_RELOCATION_H
#define SERVER_HOSTING_SCHEDULING_RELOCATION_H

#include "server/hosting/fleet/router.h"

/* Gives successors to the sessions that are due: those that are kept at once, and the others when
 * the time to drain is up. Returns whether the daemon should wait for a relocation before it
 * closes. Call it several times a second during a drain. */
bool relocation_poll(router *self);

/* After a tick of a host that has a successor. */
void relocation_stop_if_quiet(router *self, session_host *host);

#endif
