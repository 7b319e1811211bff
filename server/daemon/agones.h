/* Keeps Agones informed, through the HTTP API of its sidecar. A thread of its own makes the
 * requests, so that they outlast the services, and never wait behind a game's. */
#ifndef SERVER_DAEMON_AGONES_H
#define SERVER_DAEMON_AGONES_H

#include "server/hosting/manager.h"

typedef struct agones agones;

/* Finds the sidecar by AGONES_SDK_HTTP_PORT, and waits until it answers, since it may start late.
 */
agones *agones_open(error *problem);

/* The HOST:PORT at which players reach the game's port. NULL for NULL. */
const char *agones_address(const agones *self);

/* Starts to report. Call it from the loop's thread, before manager_start. */
bool agones_start(agones *self, uv_loop_t *loop, session_manager *sessions, error *problem);

/* Once the loop has ended, and all is saved: asks for the GameServer's end. NULL is allowed. */
void agones_close(agones *self);

#endif
