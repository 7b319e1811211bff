/* Keeps the figures that the admin API reports, as jobs end. */
#ifndef SERVER_HOSTING_METRICS_H
#define SERVER_HOSTING_METRICS_H

#include "server/hosting/table.h"

void metrics_refresh_report(session_host *host);

/* `dropped` is the count of deadlines that the pacer skipped after this tick. */
void metrics_count_tick(session_host *host, uint64_t dropped, uint64_t now_us);

#endif
