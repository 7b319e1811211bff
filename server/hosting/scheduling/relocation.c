#include "server/hosting/scheduling/relocation.h"

#include "common/cli/clock.h"
#include "server/hosting/fleet/placement.h"
#include "server/hosting/fleet/redirects.h"
#include "server/hosting/scheduling/shutdown.h"

#include <inttypes.h>

/* For a session's calls; and past the time to drain, for the last relocations. */
enum { MAX_QUIETING_S = 3, MAX_OVERTIME_S = 10 };

static bool is_due(const session_host *host, uint64_t now_us)
{
    const host_report *report = &host->report;
    bool is_time_up = now_us >= host->manager->drain_deadline_us;
    return router_is_here(host) && host->state == HOST_RUNNING && !host->provisional &&
           !report->paused && !report->stuck &&
           (report->stats.kept || (is_time_up && (host->clients || report->stats.away)));
}

bool relocation_poll(router *self)
{
    const session_manager *manager = self->manager;
    uint64_t now_us = clock_now_us();
    bool is_under_way = false;
    for (uint32_t i = 0; i < manager->hosts.count; i++) {
        session_host *host = manager->hosts.items[i];
        if (is_due(host, now_us) && (host->successor = placement_choose(self, host->clients))) {
            host->leaving_since_us = now_us;
            host_log(host, LOG_INFO, " is moving to the daemon %" PRIu64, host->successor);
        }
        is_under_way |= host->successor != 0;
    }
    return (is_under_way || redirects_are_expected(self)) &&
           now_us < manager->drain_deadline_us + microseconds(MAX_OVERTIME_S);
}

/* A player who is between two sessions, or between a hello and a slot, is not in the save. */
void relocation_stop_if_quiet(router *self, session_host *host)
{
    const session_stats *stats = &host->report.stats;
    bool is_quiet =
        !host->caller.under_way && !host->service_bytes && stats->players >= host->clients;
    if (host->state != HOST_RUNNING || host->in_transit || stats->reserved_slots ||
        (!is_quiet && clock_now_us() < host->leaving_since_us + microseconds(MAX_QUIETING_S)))
        return;
    shutdown_begin(host, HOST_STOPPING);
    redirects_recall_all(self, host);
}
