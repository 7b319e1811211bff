#include "server/hosting/scheduling/shutdown.h"

#include "common/cli/clock.h"
#include "server/hosting/finding/listing_queue.h"
#include "server/hosting/fleet/fleet.h"
#include "server/hosting/fleet/ownership.h"
#include "server/session/replay/restart.h"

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
    if (runner->acquired.other_owner || runner->acquired.store_failed) {
        host_log(host, runner->acquired.other_owner ? LOG_DEBUG : LOG_ERROR, " was not started: %s",
                 runner->problem.text);
        disconnect_all(host, HOST_FAILING,
                       runner->acquired.other_owner ? &ELSEWHERE : &FLEET_NO_LEASE);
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
             !stats->away && !stats->reserved_slots && !host->caller.under_way &&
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

/* Ending the journal. */

typedef struct erasure {
    uv_work_t work;
    session_host *host;
    void (*resume)(session_host *host);
} erasure;

static void erase(uv_work_t *work)
{
    journal_writer_erase(((erasure *)work)->host->runner.journal.writer);
}

static void after_erasing(uv_work_t *work, int status)
{
    (void)status;
    erasure done = *(erasure *)work;
    free(work);
    done.host->busy = false;
    done.resume(done.host);
}

static void start_erasing(void *context, const character_result *result)
{
    (void)result;
    erasure *self = context;
    uv_queue_work(self->host->manager->loop, &self->work, erase, after_erasing);
}

/* Until the store has the characters that have left, the journal is their only record. */
static bool erase_after_characters(session_host *host, void (*resume)(session_host *host))
{
    erasure *self = malloc(sizeof *self);
    if (!self) {
        journal_writer_erase(host->runner.journal.writer);
        return true;
    }
    *self = (erasure){ .host = host, .resume = resume };
    host->busy = true;
    character_queue *queue = host->manager->characters;
    character_request barrier = { host->report.name, .done = start_erasing, .context = self };
    if (!character_queue_is_behind(queue, host->report.name) ||
        !character_queue_submit(queue, &barrier))
        start_erasing(self, NULL);
    return false;
}

bool shutdown_end_journal(session_host *host, void (*resume)(session_host *host))
{
    session_runner *runner = host_runner(host);
    runner_journal *journal = &runner->journal;
    if (!journal->writer || journal->is_erased || host->state == HOST_FAILING)
        return true;
    bool is_stopping = host->state == HOST_STOPPING;
    if (is_stopping && host->manager->will_restart && runner->session)
        session_keep_logins(runner->session);
    if (is_stopping && (host->manager->will_restart || host->saving.world.failed)) {
        journal_writer_close(journal->writer);
        return true;
    }
    journal->is_erased = true;
    journal->wants_file = true;
    return erase_after_characters(host, resume);
}

/* Destroying the session. */

/* The watchdog sees only hosts that have a name, so the host's own timer watches the game's `stop`.
 */
static void check_stop(uv_timer_t *timer)
{
    session_host *host = timer->data;
    double seconds = host_job_seconds(host);
    if (seconds <= host->manager->config->stuck_timeout_s)
        return;
    host_log(host, LOG_ERROR, " has been stuck for %.1f s, %s", seconds,
             activity_locate(&host->runner.activity).text);
    uv_timer_stop(timer);
}

void shutdown_free_name(session_host *host)
{
    static const enum tw_stop_reason stop_reasons[] = { [HOST_SUSPENDING] = TW_STOP_SUSPENDED,
                                                        [HOST_STOPPING] = TW_STOP_SHUTDOWN,
                                                        [HOST_FAILING] = TW_STOP_FAILED,
                                                        [HOST_ENDING] = TW_STOP_ENDED };
    const session_runner *runner = host_runner(host);
    const char *reason = host->state == HOST_FAILING ? runner->problem.text : ENDED.text;
    host->manager->lost_progress |= host->state == HOST_STOPPING && host->saving.world.failed;
    listing_queue_note(host->manager->directory, host, NULL);
    host_table_free_name(host->manager, host);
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
    host_table_finish_if_closed(manager);
}

void shutdown_finish(session_host *host)
{
    ownership_release(host);
    host_table_remove(host->manager, host);
    services_forget(host->manager->services, &host->caller);
    uv_close((uv_handle_t *)&host->timer, on_timer_closed);
}
