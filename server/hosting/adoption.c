#include "server/hosting/adoption.h"

#include "common/cli/clock.h"
#include "server/hosting/fleet/ownership.h"
#include "server/hosting/scheduling/scheduler.h"

/* How long a busier daemon leaves the sessions to the others. */
enum { DEFERENCE_US = 500000 };

static void restore(fleet *self, const char *name)
{
    if (manager_find(self->manager, name))
        return;
    session_host *host =
        host_table_create(self->manager, name, NULL, ORIGIN_STARTUP, &(error){ 0 });
    if (host)
        scheduler_create(host);
    else
        ownership_decline(self, name);
}

/* A daemon that places a new or dormant session here may be lost before it asks for the start. So
 * such sessions are given up once in each lease. A request that still comes acquires its own anew.
 */
void adoption_settle(fleet *self, const tw_row *const *sessions, uint32_t count)
{
    bool gives_up = self->survey_sent_us >= self->next_give_up_us;
    if (gives_up)
        self->next_give_up_us = self->survey_sent_us + microseconds(self->manager->config->lease_s);
    for (uint32_t i = 0; i < count; i++) {
        if (sessions[i]->score)
            restore(self, sessions[i]->key);
        else if (gives_up && !manager_find(self->manager, sessions[i]->key))
            ownership_decline(self, sessions[i]->key);
    }
}

static double load_of(const fleet_daemon *daemon)
{
    return (double)daemon->players / daemon->max_players;
}

uint32_t adoption_share(fleet *self, uint32_t orphans)
{
    uint64_t now_us = clock_now_us();
    if (!orphans || !self->orphans_since_us)
        self->orphans_since_us = orphans ? now_us : 0;
    const session_manager *manager = self->manager;
    const fleet_daemon *own = fleet_find(self, self->id), *each;
    uint32_t room = manager->config->max_sessions > manager->hosts.count
                        ? manager->config->max_sessions - manager->hosts.count
                        : 0;
    if (!own || !fleet_daemon_has_room(own, 1) || !manager->net || manager->drain_deadline_us)
        return 0;

    uint32_t takers = 0, less_busy = 0;
    for (uint32_t i = 0; (each = fleet_at(self, i)); i++) {
        takers += fleet_daemon_has_room(each, 1);
        less_busy += fleet_daemon_has_room(each, 1) && load_of(each) < load_of(own);
    }
    if (less_busy >= orphans && now_us < self->orphans_since_us + DEFERENCE_US)
        return 0;
    uint32_t share = takers > 1 ? (orphans + takers - 1) / takers : orphans;
    return share < room ? share : room;
}
