/* A room's life. It has at most one job with the workers. When that is done, or its timer or the
 * disk has news, the loop thread decides the next: a tick if one is due, and else a save's capture
 * or a visit. */
#include "common/cli/clock.h"
#include "server/ecs/host.h"
#include "server/hosting/table.h"

#include <inttypes.h>
#include <stdatomic.h>

enum { LATENESS_REPORT_INTERVAL_US = 10000000, SLEEP_RETRY_US = 10000000 };

/* Handing rooms to the workers. */

static void work(void *context)
{
    session_host *item = context;
    session_manager *table = item->table;
    room_work(item);

    item->next_done = atomic_load(&table->done);
    while (!atomic_compare_exchange_weak(&table->done, &item->next_done, item))
        continue;
    uv_async_send(&table->done_signal);
}

static void submit(session_host *item, room_job job)
{
    item->busy = true;
    item->owes_turn = false;
    item->job = job;
    item->task = (workers_task){ .run = work, .context = item };
    workers_submit(item->table->pool, &item->task);
}

/* Deadlines. */

static void on_deadline(uv_timer_t *timer)
{
    session_host *item = timer->data;
    item->due = true;
    course_advance(item);
}

static void await_deadline(session_host *item, uint64_t now_us)
{
    uint64_t deadline_us = pacer_deadline_us(&item->pacer);
    uint64_t wait_us = deadline_us > now_us ? deadline_us - now_us : 0;
    item->due = false;
    item->owes_turn = true;
    uv_update_time(item->table->loop);
    uv_timer_start(&item->timer, on_deadline, (wait_us + 999) / 1000, 0);
}

static void start_pacing(session_host *item)
{
    uint64_t now_us = clock_now_us();
    item->pacer = pacer_start(item->report.stats.tick_rate, item->table->started++, now_us);
    await_deadline(item, now_us);
}

/* Even a session that cannot keep up gives one other job a turn between two ticks. */
static bool can_spare_time(const session_host *item)
{
    uint64_t half_tick_us = 500000 / item->pacer.tick_rate;
    return item->owes_turn || clock_now_us() + half_tick_us < pacer_deadline_us(&item->pacer);
}

static void start_tick(session_host *item)
{
    net_poll(item->table->net);
    room_take_arrivals(item);
    item->table->ticking++;
    submit(item, ROOM_TICK);
}

static void skip_tick(session_host *item)
{
    uint64_t now_us = clock_now_us();
    item->deserted = !item->clients;
    pacer_advance(&item->pacer, now_us);
    await_deadline(item, now_us);
}

/* Ending. */

static void set_fate(session_host *item, room_fate fate)
{
    if (fate <= item->fate)
        return;
    item->fate = fate;
    item->saving.settled = false;
    uv_timer_stop(&item->timer);
}

static const error ENDED = { "the session has ended", TW_CAUSE_ENDED };

static void dismiss(session_host *item, room_fate fate, const error *reason)
{
    set_fate(item, fate);
    if (item->table->net && item->clients)
        net_close_owned_by(item->table->net, item, reason);
}

/* The cause may say more about the game than its players should know, so it goes to the log. */
static void fail(session_host *item)
{
    if (!item->failed)
        error_set(&item->problem, "out of memory");
    room_log(item, LOG_ERROR, " failed: %s", item->problem.text);
    item->table->totals.failed_sessions++;
    dismiss(item, ROOM_FAILS, &(error){ .text = "the session failed; the server's log says why" });
}

static void on_timer_closed(uv_handle_t *timer)
{
    session_host *item = timer->data;
    errands_finish(&item->after_end, item->saving.failed ? item->saving.problem.text : NULL);
    rooms_forget(item->table, item);
}

static void retire(session_host *item)
{
    error reason = item->fate == ROOM_FAILS ? item->problem : ENDED;
    rooms_unlist(item->table, item);
    if (item->session)
        room_log(item, LOG_INFO, " ended after %" PRIu64 " ticks, with %" PRIu64 " dropped",
                 item->report.stats.tick, item->report.dropped_ticks);
    submit(item, ROOM_DESTROY);
    errands_finish(&item->visits, reason.text);
    errands_finish(&item->after_steps, reason.text);
    errands_finish(&item->saving.waiting, reason.text);
}

static bool must_wake(const session_host *item)
{
    return item->saving.failed || !item->deserted || item->report.paused ||
           item->saving.waiting.first;
}

static void wake(session_host *item)
{
    item->fate = ROOM_LIVES;
    item->occupied_us = clock_now_us() + (item->saving.failed ? SLEEP_RETRY_US : 0);
    item->saving.wanted = !item->saving.failed; /* its last save is marked as dormant */
    start_pacing(item);
}

static void wind_down(session_host *item)
{
    if (!saving_is_over(item))
        return;
    if (item->fate == ROOM_SLEEPS && must_wake(item)) {
        wake(item);
        return;
    }
    item->table->lost_progress |= item->fate == ROOM_STOPS && item->saving.failed;
    retire(item);
}

void course_advance(session_host *item)
{
    if (item->busy)
        return;
    bool wants_capture = saving_advance(item);
    if (item->fate != ROOM_LIVES) {
        if (wants_capture)
            submit(item, ROOM_CAPTURE);
        else
            wind_down(item);
        return;
    }
    if (item->due && item->report.paused && !item->steps)
        skip_tick(item);

    if (item->due) {
        start_tick(item);
    } else if (wants_capture && can_spare_time(item)) {
        submit(item, ROOM_CAPTURE);
    } else if (item->visits.first && can_spare_time(item)) {
        item->visit = errands_pop(&item->visits);
        submit(item, ROOM_VISIT);
    }
}

void course_set_fate(session_host *item, room_fate fate)
{
    set_fate(item, fate);
    course_advance(item);
}

/* Taking rooms back from the workers. */

static void refresh_report(session_host *item)
{
    session_stats stats = session_statistics(item->session);
    item->saving.wanted |= stats.saves_asked > item->report.stats.saves_asked;
    item->table->has_seated |= stats.players > 0;
    item->report.stats = stats;
    item->report.stats.kept |= item->kept || strcmp(item->name, DEFAULT_SESSION_NAME) == 0;
    item->report.entities = ecs_entity_count(session_world(item->session));
}

static void count_tick(manager_totals *totals, const session_host *item, uint64_t dropped)
{
    static const double bounds_s[MANAGER_TICK_BUCKET_COUNT] = { MANAGER_TICK_BUCKETS };
    totals->ticks++;
    totals->dropped_ticks += dropped;
    totals->tick_ns += item->job_ns;
    for (size_t i = 0; i < COUNT_OF(bounds_s); i++)
        totals->ticks_by_duration[i] += (double)item->job_ns <= bounds_s[i] * 1e9;
    message sent;
    for (size_t cursor = 0; message_batch_next(&item->outbox, &cursor, &sent);)
        totals->bytes_sent += sent.size;
}

static void report_lateness(session_host *item, uint64_t now_us)
{
    uint64_t dropped = item->report.dropped_ticks;
    if (dropped == item->reported_dropped ||
        (item->reported_us && now_us - item->reported_us < LATENESS_REPORT_INTERVAL_US))
        return;
    room_log(item, LOG_WARNING, " cannot keep up: dropped %" PRIu64 " ticks (%" PRIu64 " in all)",
             dropped - item->reported_dropped, dropped);
    item->reported_dropped = dropped;
    item->reported_us = now_us;
}

static bool has_stood_empty(const session_host *item, uint64_t now_us)
{
    const session_stats *stats = &item->report.stats;
    return item->deserted && !stats->kept && !item->report.paused && !stats->away &&
           now_us >= item->occupied_us + microseconds(item->config->empty_timeout_s);
}

static void follow_tick(session_host *item)
{
    session_manager *table = item->table;
    if (table->net)
        net_send(table->net, &item->outbox);

    uint64_t now_us = clock_now_us(), dropped = pacer_advance(&item->pacer, now_us);
    item->report.dropped_ticks += dropped;
    item->report.last_tick_ns = item->job_ns;
    count_tick(&table->totals, item, dropped);
    report_lateness(item, now_us);

    /* Mail that is waiting holds the last player's CLOSE, which the game should still hear. */
    item->deserted = !item->clients && !item->arrivals.bytes.count;
    if (item->report.stats.ended)
        dismiss(item, ROOM_ENDS, &ENDED);
    else if (has_stood_empty(item, now_us))
        set_fate(item, ROOM_SLEEPS);
    if (item->fate == ROOM_LIVES)
        await_deadline(item, now_us);
    if (item->steps && !--item->steps)
        errands_finish(&item->after_steps, NULL);
}

static void follow_creation(session_host *item)
{
    room_log(item, LOG_INFO, " started, at %u ticks a second", item->report.stats.tick_rate);
    item->report.saved_tick = item->saving.tick;
    item->report.saved = item->saving.tick > 0;
    item->occupied_us = clock_now_us();
    /* So that a crash does not forget a session that was made to order. */
    item->saving.wanted |= !item->report.saved && (item->kept || item->settings.count);
    saving_schedule(item, item->occupied_us);
    if (item->fate == ROOM_LIVES)
        start_pacing(item);
}

static void follow_visit(session_host *item)
{
    /* It may have been a reload. */
    if (item->fate == ROOM_LIVES && item->pacer.tick_rate != item->report.stats.tick_rate)
        start_pacing(item);
    if (item->visit_is_over)
        item->visit->done(item->visit->context, NULL);
    else
        errands_push(&item->visits, item->visit);
}

/* The room counts as busy until the end, so that no errand's `done` can start its next job. */
static void take_back(session_host *item)
{
    item->table->ticking -= item->job == ROOM_TICK;
    if (item->job == ROOM_DESTROY) {
        uv_close((uv_handle_t *)&item->timer, on_timer_closed);
        return;
    }
    if (item->report.stuck)
        room_log(item, LOG_WARNING, " is no longer stuck, after %.1f s",
                 (double)item->job_ns / 1e9);
    item->report.stuck = false;
    if (item->session)
        refresh_report(item);

    if (item->job == ROOM_CAPTURE)
        saving_take_capture(item);
    else if (item->job == ROOM_VISIT)
        follow_visit(item);
    else if (item->failed || item->mail_lost)
        fail(item);
    else if (item->job == ROOM_CREATE)
        follow_creation(item);
    else
        follow_tick(item);
    item->busy = false;
    course_advance(item);
}

void course_on_done_signal(uv_async_t *signal)
{
    session_manager *table = signal->data;
    for (session_host *item = atomic_exchange(&table->done, NULL), *next; item; item = next) {
        next = item->next_done;
        take_back(item);
    }
    /* While other ticks are about to end, their packets can share the net's next batch. */
    if (table->net && !table->ticking)
        net_flush(table->net);
}

void course_begin(session_host *item)
{
    submit(item, ROOM_CREATE);
}

bool course_begin_now(session_host *item)
{
    item->job = ROOM_CREATE;
    room_work(item);
    if (item->failed)
        return false;
    take_back(item);
    return true;
}

/* What is asked from outside. */

host_report host_describe(const session_host *self)
{
    return self->report;
}

void host_run_job(session_host *self, host_request *visit)
{
    errands_push(&self->visits, visit);
    course_advance(self);
}

void host_pause(session_host *self, bool paused)
{
    if (paused != self->report.paused)
        room_log(self, LOG_INFO, paused ? " is paused" : " runs on");
    self->report.paused = paused;
    self->steps = 0;
    errands_finish(&self->after_steps, NULL);
}

void host_step(session_host *self, uint32_t ticks, host_request *request)
{
    if (!self->report.paused)
        host_pause(self, true);
    self->steps += ticks;
    errands_push(&self->after_steps, request);
}

void host_end(session_host *self, host_request *request)
{
    errands_push(&self->after_end, request);
    dismiss(self, ROOM_ENDS, &ENDED);
    course_advance(self);
}
