/* --watch: reloads the game when any of its files changes. */
#ifndef SERVER_DAEMON_WATCH_H
#define SERVER_DAEMON_WATCH_H

#include "server/hosting/manager.h"

/* Watching never keeps the loop running. */
void watch_start(uv_loop_t *loop, session_manager *sessions, const char *game);

#endif
