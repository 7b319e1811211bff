#include "server/hosting/shutdown.h"

#include "common/cli/clock.h"
#include "server/hosting/fleet.h"
#include "server/hosting/listing_queue.h"
#include "server/hosting/ownership.h"

#include <inttypes.h>

enum { SUSPEND_RETRY_US = 10000000, STOP_CHECK_MS = 100 };

static const error ENDED = { "the session has ended", TW_CAUSE_ENDED };
static const error ELSEWHERE = { "the session is on another server", TW_CAUSE_UNAVAILABLE };

void shutdown_begin(session_host *host, host_state state)
{
    if (state <= host->state)
        return;
    host->state = state;
    host->saving.final_started = false;
    uv_timer_stop(&host->timer);
}

static void disconnect_all(session_host *host, host_state state, const error *reason)
{
    shutdown_begin(host, state);
    if (host->manager->net && host->clients)
        net_close_owned_by(host->manager->net, host, reason);
}

void shutdown_end(session_host *host)
{
    disconnect_all(host, HOST_ENDING, &ENDED);
}

/* The cause may say more about the game than its players should know, so it goes to the log. */
void shutdown_fail(session_host *host)
{
    const session_runner *runner = host_runner(host);
    if (runner->claim.other_owner || runner->claim.store_failed) {
        host_log(host, runner->claim.other_owner ? LOG_DEBUG : LOG_ERROR, " was not started: %s",
                 runner->problem.text);
        disconnect_all(host, HOST_FAILING,
                       runner->claim.other_owner ? &ELSEWHERE : &FLEET_NO_LEASE);
        return;
    }
    bool at_startup = host->origin == ORIGIN_STARTUP && !host->created;
    if (at_startup && host->manager->starting && !runner->set_aside &&
        strcmp(runner->name, DEFAULT_SESSION_NAME) == 0)
        host->manager->startup_problem = runner->problem;
    else
        host_log(host, LOG_ERROR, at_startup ? " was not restored: %s" : " failed: %s",
                 runner->problem.text);
    host->manager->totals.failed_sessions++;
    disconnect_all(host, HOST_FAILING,
                   &(error){ .text = "the session failed; the server's log says why" });
}

void shutdown_if_due(session_host *host, uint64_t now_us)
{
    const session_stats *stats = &host->report.stats;
    if (host->in_transit)
        return;
    if (stats->ended)
        shutdown_end(host);
    else if (host->empty && (!stats->kept || host->provisional) && !host->report.paused &&
             !stats->away && !stats->held_seats && !host->caller.under_way &&
             now_us >= host->last_client_us + microseconds(host->manager->config->empty_timeout_s))
        shutdown_begin(host, HOST_SUSPENDING);
}

bool shutdown_cancel_if_needed(session_host *host)
{
    bool save_failed = host->saving.world.failed;
    if (host->state != HOST_SUSPENDING ||
        (!save_failed && host->empty && !host->report.paused && !host->saving.waiting.first))
        return false;
    host->state = HOST_RUNNING;
    host->last_client_us = clock_now_us() + (save_failed ? SUSPEND_RETRY_US : 0);
    host->saving.wanted = !save_failed; /* because its last save is marked as dormant */
    return true;
}

/* The watchdog sees only listed hosts, so the host's own timer watches the game's `stop`. */
static void check_stop(uv_timer_t *timer)
{
    session_host *host = timer->data;
    uint64_t since_ns = host->runner.job_started_ns;
    double seconds = since_ns ? (double)(clock_now_ns() - since_ns) / 1e9 : 0;
    if (seconds <= host->manager->config->stuck_timeout_s)
        return;
    host_log(host, LOG_ERROR, " has been stuck for %.1f s, %s", seconds,
             activity_locate(&host->runner.activity).text);
    uv_timer_stop(timer);
}

void shutdown_unlist(session_host *host)
{
    static const enum tw_stop_reason stop_reasons[] = { [HOST_SUSPENDING] = TW_STOP_SUSPENDED,
                                                        [HOST_STOPPING] = TW_STOP_SHUTDOWN,
                                                        [HOST_FAILING] = TW_STOP_FAILED,
                                                        [HOST_ENDING] = TW_STOP_ENDED };
    const session_runner *runner = host_runner(host);
    const char *reason = host->state == HOST_FAILING ? runner->problem.text : ENDED.text;
    host->manager->lost_progress |= host->state == HOST_STOPPING && host->saving.world.failed;
    listing_queue_note(host->manager->directory, host, NULL);
    table_unlist(host->manager, host);
    uv_timer_start(&host->timer, check_stop, STOP_CHECK_MS, STOP_CHECK_MS);
    if (runner->session) {
        session_set_stop_reason(runner->session, stop_reasons[host->state]);
        host_log(host, LOG_INFO, " ended after %" PRIu64 " ticks, with %" PRIu64 " dropped",
                 host->report.stats.tick, host->report.dropped_ticks);
    }
    requests_finish(&host->world_jobs, reason);
    host_finish_steps(host, reason);
    requests_finish(&host->saving.waiting, reason);
}

static void on_timer_closed(uv_handle_t *timer)
{
    session_host *host = timer->data;
    session_manager *manager = host->manager;
    const captured_world *last = &host->saving.world;
    requests_finish(&host->after_end, last->failed ? last->problem.text : NULL);
    host_free(host);
    manager->host_count--;
    table_finish_if_closed(manager);
}

void shutdown_finish(session_host *host)
{
    ownership_release(host);
    table_remove(host->manager, host);
    services_forget(host->manager->services, &host->caller);
    uv_close((uv_handle_t *)&host->timer, on_timer_closed);
}
