/* The periodic check for sessions that are stuck, and for the time to shut the daemon down. */
#ifndef SERVER_HOSTING_SCHEDULING_WATCHDOG_H
#define SERVER_HOSTING_SCHEDULING_WATCHDOG_H

#include "server/hosting/host/host_table.h"

enum { WATCHDOG_PERIOD_MS = 100 };

/* Returns why the manager should close now, or NULL. Ends the process if a stuck game holds up a
 * close. */
const char *watchdog_check(session_manager *self);

#endif
