/* --advertise: the addresses to which the other daemons of a fleet send this daemon's players. */
#ifndef SERVER_DAEMON_ADVERTISE_H
#define SERVER_DAEMON_ADVERTISE_H

#include "server/daemon/settings.h"

/* Refuses the command line unless each is HOST:PORT or a URL, with at most one of either. */
void advertise_check(const option_list *addresses, const program_spec *program);

/* Tells the manager of those, or else of the HOST:PORT that an orchestrator has `assigned`, or else
 * of where the daemon listens. `web_port` is zero for none. */
void advertise_apply(const daemon_settings *settings, session_manager *sessions, uint16_t web_port,
                     const char *assigned);

#endif
