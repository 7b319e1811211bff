#include "server/hosting/scheduling/reports.h"

#include "common/cli/clock.h"
#include "server/ecs/host.h"
#include "server/hosting/fleet/fleet.h"

#include <inttypes.h>
#include <stdio.h>

enum { DROPS_LOG_INTERVAL_US = 10000000 };

void reports_refresh(session_host *host)
{
    const session_runner *runner = host_runner(host);
    host->report.stats = session_statistics(runner->session);
    host->report.stats.kept |= runner->kept || strcmp(runner->name, DEFAULT_SESSION_NAME) == 0;
    host->provisional &= !host->report.stats.logins;
    host->report.entities = ecs_entity_count(session_world(runner->session));
    host->manager->had_player |= host->report.stats.players > 0;
}

static void log_drops(session_host *host, uint64_t now_us)
{
    uint64_t dropped = host->report.dropped_ticks;
    if (dropped == host->logged_drops ||
        (host->logged_drops_us && now_us - host->logged_drops_us < DROPS_LOG_INTERVAL_US))
        return;
    host_log(host, LOG_WARNING, " cannot keep up: dropped %" PRIu64 " ticks (%" PRIu64 " in all)",
             dropped - host->logged_drops, dropped);
    host->logged_drops = dropped;
    host->logged_drops_us = now_us;
}

void reports_count_tick(session_host *host, uint64_t dropped, uint64_t now_us)
{
    static const double bounds_s[MANAGER_TICK_BUCKET_COUNT] = { MANAGER_TICK_BUCKETS };
    manager_totals *totals = &host->manager->totals;
    uint64_t duration_ns = host->report.last_tick_ns = host->job.duration_ns;
    host->report.dropped_ticks += dropped;
    totals->ticks++;
    totals->dropped_ticks += dropped;
    totals->tick_ns += duration_ns;
    for (size_t i = 0; i < COUNT_OF(bounds_s); i++)
        totals->ticks_by_duration[i] += (double)duration_ns <= bounds_s[i] * 1e9;
    message sent;
    for (size_t cursor = 0; message_batch_next(&host_runner(host)->outbox, &cursor, &sent);)
        totals->bytes_sent += sent.size;
    log_drops(host, now_us);
}

manager_report manager_describe(const session_manager *self)
{
    manager_report report = { .config = self->config,
                              .uptime_s = (double)(clock_now_us() - self->opened_us) / 1e6,
                              .draining = self->drain_deadline_us || !self->net,
                              .starting = self->starting,
                              .reloading = self->reload.under_way,
                              .lacks_lease = self->net && !fleet_has_lease(self->fleet),
                              .sessions = self->hosts.count,
                              .listings = self->listings,
                              .match_requests = self->match_requests,
                              .totals = self->totals,
                              .journal = self->journals ? &self->journals->totals : NULL };
    snprintf(report.game, sizeof report.game, "%s", self->code->description->name);
    if (self->net)
        report.port = net_statistics(self->net);
    for (uint32_t i = 0; i < self->hosts.count; i++) {
        const host_report *each = &self->hosts.items[i]->report;
        report.stuck += each->stuck;
        report.players_in_play += each->stuck ? 0 : each->stats.players;
        report.players += each->stats.players;
        report.away += each->stats.away;
        report.entities += each->entities;
    }
    return report;
}
