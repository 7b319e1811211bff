/* Keeps the figures that the admin API reports, as jobs end. */
#ifndef SERVER_HOSTING_SCHEDULING_REPORTS_H
#define SERVER_HOSTING_SCHEDULING_REPORTS_H

#include "server/hosting/host/host_table.h"

void reports_refresh(session_host *host);

/* `dropped` is the count of deadlines that the pacer skipped after this tick. */
void reports_count_tick(session_host *host, uint64_t dropped, uint64_t now_us);

#endif
