/* The signals that tell the daemon to stop, drain or reload. */
#ifndef SERVER_DAEMON_SIGNALS_H
#define SERVER_DAEMON_SIGNALS_H

#include "server/hosting/manager.h"

/* Until signals_start, SIGINT and SIGTERM end the process with a log line, and the other two wait.
 * Call it before any thread is started. */
void signals_hold(void);

/* Signals never keep the loop running. */
void signals_start(uv_loop_t *loop, session_manager *sessions, double drain_timeout_s);

#endif
