#include "server/hosting/scheduling/scheduler.h"

#include "common/cli/clock.h"
#include "server/hosting/finding/listing_queue.h"
#include "server/hosting/fleet/fleet.h"
#include "server/hosting/host/host_journal.h"
#include "server/hosting/host/saving.h"
#include "server/hosting/scheduling/redelivery.h"
#include "server/hosting/scheduling/relocation.h"
#include "server/hosting/scheduling/reports.h"
#include "server/hosting/scheduling/shutdown.h"

#include <assert.h>
#include <math.h>

#define STEP_INTERRUPTED "the step was interrupted by a pause or a resume"

/* Starting jobs. */

static void send_part(void *context, uint32_t part, uint32_t worker)
{
    (void)worker;
    session_host *host = context;
    net_send_part(host->lent_net, &host->packets, part);
}

static void run_on_worker(void *context)
{
    session_host *host = context;
    runner_run(&host->runner, &host->job);
    if (!host->lent_net || !host->job.complete)
        return;
    uint64_t start_ns = clock_now_ns();
    executor_run(workers_executor(host->manager->jobs.pool), send_part, host,
                 net_prepare(host->lent_net, &host->runner.outbox, &host->packets));
    prepared_packets_remove_from(&host->packets, &host->runner.outbox);
    host->tick_cost_ns = host->job.duration_ns + clock_now_ns() - start_ns;
}

static void submit(session_host *host, job_kind kind)
{
    assert(!host->with_worker);
    host->busy = host->with_worker = true;
    host->may_run_job = false;
    host->job =
        (runner_job){ kind, &host->saving.world,
                      .request = kind == JOB_WORLD ? requests_pop(&host->world_jobs) : NULL };
    host->dispatched = (dispatched_job){ run_on_worker, .context = host };
    if (kind == JOB_TICK)
        dispatcher_batch(&host->manager->jobs, &host->dispatched, host->tick_cost_ns);
    else
        dispatcher_submit(&host->manager->jobs, &host->dispatched);
}

static void on_deadline(uv_timer_t *timer)
{
    session_host *host = timer->data;
    host->tick_due = true;
    scheduler_advance(host);
}

static void await_deadline(session_host *host, uint64_t now_us)
{
    uint64_t deadline_us = pacer_deadline_us(&host->pacer);
    uint64_t wait_us = deadline_us > now_us ? deadline_us - now_us : 0;
    host->tick_due = false;
    host->may_run_job = true;
    uv_update_time(host->manager->loop);
    uv_timer_start(&host->timer, on_deadline, (wait_us + 999) / 1000, 0);
}

static void start_pacing(session_host *host)
{
    uint64_t now_us = clock_now_us();
    host->pacer =
        pacer_start(host->report.stats.tick_rate, host->manager->pacers_started++, now_us);
    await_deadline(host, now_us);
}

/* Even a session that cannot keep up runs one other job between two ticks. */
static bool has_time_for_job(const session_host *host)
{
    uint64_t half_tick_us = 500000 / host->pacer.tick_rate;
    return host->may_run_job || clock_now_us() + half_tick_us < pacer_deadline_us(&host->pacer);
}

/* Recovered sessions go on together, since a transfer between two may have been cut off. */
static bool may_tick(const session_host *host)
{
    return !host->unchecked && (!host->report.paused || host->steps) &&
           fleet_has_lease(host->manager->fleet) &&
           !(host->manager->starting && host->manager->journals);
}

static void advance_running(session_host *host, bool wants_capture)
{
    if (host->tick_due && !may_tick(host)) {
        uint64_t now_us = clock_now_us();
        host->empty = !host->clients;
        pacer_advance(&host->pacer, now_us);
        await_deadline(host, now_us);
    }
    if (host->tick_due) {
        net_poll(host->manager->net);
        host_swap_inboxes(host);
        host->manager->ticking++;
        host->lent_net = host->manager->net;
        net_lend(host->lent_net);
        submit(host, JOB_TICK);
    } else if ((wants_capture || host->world_jobs.first) && has_time_for_job(host)) {
        submit(host, wants_capture ? JOB_CAPTURE : JOB_WORLD);
    }
}

static void advance_shutdown(session_host *host, bool wants_capture)
{
    if (wants_capture) {
        submit(host, JOB_CAPTURE);
    } else if (saving_is_final(host) && shutdown_cancel_if_needed(host)) {
        start_pacing(host);
    } else if (saving_is_final(host) && shutdown_end_journal(host, scheduler_advance)) {
        host->busy = true;
        shutdown_free_name(host);
        submit(host, JOB_DESTROY);
    }
}

static void on_saving_step_done(uv_work_t *work, int status)
{
    (void)status;
    saving_end_step(work->data);
    scheduler_advance(work->data);
}

void scheduler_advance(session_host *host)
{
    assert(is_loop_thread(host->manager));
    if (host->busy)
        return;
    bool wants_capture = saving_advance(host, on_saving_step_done);
    (host->state == HOST_RUNNING ? advance_running : advance_shutdown)(host, wants_capture);
}

/* Handling their results. */

static void after_tick(session_host *host)
{
    if (host->manager->net)
        net_send(host->manager->net, &host_runner(host)->outbox);
    uint64_t now_us = clock_now_us();
    reports_count_tick(host, pacer_advance(&host->pacer, now_us), now_us);

    /* A waiting message may be the last player's CLOSE, which the game has yet to see. */
    host->empty = !host->clients && !host->next_inbox.bytes.count;
    shutdown_if_due(host, now_us);
    if (host->successor)
        relocation_stop_if_quiet(host->manager->router, host);
    if (host->state == HOST_RUNNING)
        await_deadline(host, now_us);
    host->steps_run += host->steps > 0;
    if (host->steps && !--host->steps)
        host_finish_steps(host, STEP_INTERRUPTED);
}

static void after_creation(session_host *host)
{
    host_log(host, LOG_INFO, " started, at %u ticks a second", host->report.stats.tick_rate);
    host->created = true;
    host->manager->slowest_start_s =
        fmax(host->manager->slowest_start_s, (double)host->job.duration_ns / 1e9);
    host->last_client_us = clock_now_us();
    saving_begin_autosaves(host);
    if (host->state == HOST_RUNNING)
        start_pacing(host);
}

static void after_world_job(session_host *host, host_request *request)
{
    /* A reload may have changed the tick rate. */
    if (host->state == HOST_RUNNING && host->pacer.tick_rate != host->report.stats.tick_rate)
        start_pacing(host);
    if (host->job.complete)
        request->done(request->context, NULL);
    else
        requests_push(&host->world_jobs, request);
}

static void end_loan(session_host *host)
{
    host->manager->ticking--;
    host->manager->totals.bytes_sent += host->packets.bytes;
    net_take_back(host->lent_net, &host->packets);
    host->lent_net = NULL;
}

/* A session that would refuse a player is not listed. One that is being relocated would not. */
static void note_label(session_host *host)
{
    const session *running = host_runner(host)->session;
    bool is_open = running && host->state == HOST_RUNNING &&
                   (!host->manager->drain_deadline_us || host->successor);
    listing_queue_note(host->manager->directory, host, is_open ? session_label(running) : NULL);
}

/* The host stays busy until the end, so that no request's `done` can start its next job. */
static void after_job(session_host *host)
{
    const runner_job *job = &host->job;
    host->with_worker = false;
    if (job->kind == JOB_TICK)
        end_loan(host);
    uint64_t saves_asked = host->report.stats.saves_asked;
    if (host_runner(host)->session)
        reports_refresh(host);
    note_label(host);
    host->saving.wanted |= host->report.stats.saves_asked > saves_asked;

    if (job->kind == JOB_CREATE && job->complete)
        redelivery_take_recovered(host);

    /* After the report, which says what topics the session has subscribed to. */
    services_start(host->manager->services, &host->caller, &host_runner(host)->calls);
    message_batch_clear(&host_runner(host)->calls);
    if (job->kind == JOB_DESTROY) {
        shutdown_finish(host);
        return;
    }
    if (host->report.stuck) {
        host_journal_unstuck(host);
        host_log(host, LOG_WARNING, " is no longer stuck, after %.1f s",
                 (double)job->duration_ns / 1e9);
    }
    host->report.stuck = false;

    if (job->kind == JOB_CAPTURE) {
        saving_write_capture(host, on_saving_step_done);
    } else if (job->kind == JOB_WORLD) {
        after_world_job(host, job->request);
    } else if (!job->complete || host->lost_message) {
        if (job->complete)
            host_runner(host)->problem = *ERROR_OUT_OF_MEMORY;
        shutdown_fail(host);
    } else {
        (job->kind == JOB_CREATE ? after_creation : after_tick)(host);
    }
    requests_finish(&host->after_tick, NULL);
    host->busy = false;
    scheduler_advance(host);
}

void scheduler_on_jobs_done(void *context, dispatched_job *first)
{
    session_manager *manager = context;
    for (dispatched_job *job = first, *next; job; job = next) {
        next = job->next;
        after_job(job->context);
    }
    /* While other ticks are about to end, their messages can share the net's next batch. */
    if (manager->net && !manager->ticking)
        net_flush(manager->net);
}

void scheduler_create(session_host *host)
{
    submit(host, JOB_CREATE);
}

/* Requests. */

void host_run_job(session_host *self, host_request *job)
{
    requests_push(&self->world_jobs, job);
    scheduler_advance(self);
}

void host_save(session_host *self, host_request *request)
{
    if (!manager_keeps_saves(self->manager)) {
        request->done(request->context, "the daemon has no --state-dir to save in");
        return;
    }
    host_keep(self);
    requests_push(&self->saving.waiting, request);
    scheduler_advance(self);
}

void host_pause(session_host *self, bool paused)
{
    if (paused != self->report.paused)
        host_log(self, LOG_INFO, paused ? " is paused" : " runs on");
    self->report.paused = paused;
    /* A tick that is running counts as part of the step. */
    if (self->steps && self->busy && self->job.kind == JOB_TICK)
        self->steps = 1;
    else
        host_finish_steps(self, STEP_INTERRUPTED);
}

void host_step(session_host *self, uint32_t ticks, host_request *request)
{
    if (!self->report.paused)
        host_pause(self, true);
    self->steps += ticks;
    self->steps_asked += ticks;
    requests_push(&self->after_steps, request);
}
