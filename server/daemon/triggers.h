/* Starts a shutdown, a drain or a reload on a signal, or when the game's file changes. */
#ifndef SERVER_DAEMON_TRIGGERS_H
#define SERVER_DAEMON_TRIGGERS_H

#include "server/daemon/settings.h"

/* Call it once. It does not keep the loop alive. */
void triggers_start(uv_loop_t *loop, session_manager *sessions, const daemon_settings *settings);

#endif
