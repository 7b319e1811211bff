#include "tools/bot/load_test.h"

#include "common/cli/clock.h"
#include "tools/bot/drivers.h"
#include "tools/bot/logins.h"
#include "tools/bot/measurement.h"
#include "tools/bot/output/print.h"
#include "tools/bot/sessions.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { JOIN_INTERVAL_MS = 10 };

typedef enum step_phase {
    PHASE_RAMP,
    PHASE_PLAY,
    PHASE_CLOSING /* the time is up, and each session must show that it still ticks */
} step_phase;

typedef struct load_test {
    const load_test_config *config;
    outcome *result;
    error *problem;
    bool aborted; /* the test cannot continue, and `problem` says why */
    bot *bots;
    bot_setup setup;
    drivers *threads;
    bot_sessions sessions;
    measurement measured;
    bot_logins logins;

    uint32_t started, wanted; /* in this step */
    uint32_t started_before;  /* by earlier steps */
    step_phase phase;
    uint64_t left, rejoined; /* bots that churn has visited in this step */

    uv_loop_t loop;
    uv_prepare_t before_sleep;
    bool paused;
    uv_timer_t join_timer; /* runs the ramp, then any churn, and then the closing */
    uv_timer_t step_timer;
    uv_timer_t report_timer;
    uv_signal_t interrupt, terminate;
} load_test;

/* Each callback starts with this. The drivers run again before the loop sleeps. */
static load_test *pause_bots(const uv_loop_t *loop)
{
    load_test *self = loop->data;
    if (!self->paused)
        drivers_pause(self->threads);
    self->paused = true;
    return self;
}

static void resume_bots(uv_prepare_t *before_sleep)
{
    load_test *self = before_sleep->loop->data;
    if (self->paused)
        drivers_resume(self->threads);
    self->paused = false;
}

static void abort_out_of_memory(load_test *self)
{
    self->aborted = true;
    error_set(self->problem, "out of memory");
}

/* Windows: each is either a ramp or the play after it. */

static void open_window(load_test *self)
{
    pace_clock_advance(&self->sessions.clock, clock_now_seconds());
    pace_open_window(&self->sessions.clock, self->sessions.paces, self->sessions.count);
    measurement_open_window(&self->measured, self->started);
}

static double seconds_in_window(const load_test *self)
{
    return clock_now_seconds() - self->measured.at_window.seconds;
}

static void update_report(load_test *self)
{
    measurement_report(&self->measured, self->started, self->wanted, self->phase == PHASE_PLAY);
}

static void close_window(load_test *self)
{
    pace_clock_advance(&self->sessions.clock, clock_now_seconds());
    pace_close_window(&self->sessions.clock);
    update_report(self);
    measurement_close_window(&self->measured, self->started);
    if (self->setup.out_of_memory)
        abort_out_of_memory(self);
    self->phase = PHASE_CLOSING;
    self->setup.closing = true;
}

/* Returns whether the window passed. */
static bool judge_window(load_test *self)
{
    outcome *result = self->result;
    sessions_judge(&self->sessions, self->bots, result->interrupted, &result->last);

    double limits[THRESHOLD_KINDS];
    memcpy(limits, self->config->limits, sizeof limits);
    if (result->stepped && isnan(limits[MIN_TICKS]) && result->last.tick_rate)
        limits[MIN_TICKS] = MIN_TICK_RATE_RATIO * result->last.tick_rate;
    return outcome_check_thresholds(result, limits);
}

/* Joining. */

static void start_bot(load_test *self, uint32_t index)
{
    bot_login login;
    if (!self->aborted && logins_make(&self->logins, index, &login, self->problem))
        bot_start(&self->bots[index], index, drivers_loop_for(self->threads, index), &self->setup,
                  &login.options, sessions_pace_of(&self->sessions, index));
    else
        self->aborted = true;
}

/* Restarts the bots that have left for churn, once their drivers have closed their handles. */
static void rejoin(load_test *self)
{
    for (; self->rejoined < self->left; self->rejoined++) {
        uint32_t index = (uint32_t)(self->rejoined % self->started);
        if (self->bots[index].state == BOT_WAITING && self->bots[index].open_handles)
            return;
        if (self->bots[index].state == BOT_WAITING)
            start_bot(self, index);
    }
}

static void on_churn(uv_timer_t *timer)
{
    load_test *self = pause_bots(timer->loop);
    rejoin(self);
    double due = seconds_in_window(self) * self->config->churn_per_second;
    for (; (double)self->left + 1 <= due; self->left++) {
        uint32_t index = (uint32_t)(self->left % self->started);
        bot *player = &self->bots[index];
        if (player->state != BOT_PLAYING || player->resuming ||
            !sessions_can_spare(&self->sessions, index, self->started))
            continue;
        bot_leave(player);
    }
}

/* For the bots that have left by themselves. */
static void restart_waiting_bots(load_test *self)
{
    for (uint32_t i = 0; i < self->started; i++)
        if (bot_can_rejoin(&self->bots[i]))
            start_bot(self, i);
}

static bool all_have_joined_or_failed(const load_test *self)
{
    for (uint32_t i = self->wanted; i-- > 0;)
        if (!self->bots[i].totals.logins && self->bots[i].state < BOT_FAILED)
            return false;
    return true;
}

static bool none_is_left_to_play(const load_test *self)
{
    for (const bot *player = self->bots; player < self->bots + self->wanted; player++) {
        bool is_done = player->state == BOT_PLAYING && player->scripted.state == SCRIPT_RETURNED;
        if (player->state < BOT_FAILED && !is_done)
            return false;
    }
    return true;
}

/* Steps and the event loop. */

static void on_time_up(uv_timer_t *timer);

static void on_ramp(uv_timer_t *timer)
{
    load_test *self = pause_bots(timer->loop);
    const load_test_config *config = self->config;
    rejoin(self);
    double due = seconds_in_window(self) * config->joins_per_second;
    while (self->started < self->wanted && self->started - self->started_before <= due)
        start_bot(self, self->started++);
    if (!all_have_joined_or_failed(self))
        return;

    self->phase = PHASE_PLAY;
    self->left = self->rejoined = 0;
    open_window(self);
    uv_update_time(&self->loop);
    uv_timer_start(&self->step_timer, on_time_up, (uint64_t)(config->duration_seconds * 1000), 0);
    uv_timer_stop(timer);
    if (config->churn_per_second > 0)
        uv_timer_start(timer, on_churn, JOIN_INTERVAL_MS, JOIN_INTERVAL_MS);
}

static void begin_step(load_test *self)
{
    const load_test_config *config = self->config;
    uint32_t stepped = self->wanted + config->step;
    self->wanted = config->step && stepped < config->clients ? stepped : config->clients;
    self->started_before = self->started;
    self->phase = PHASE_RAMP;
    self->setup.closing = false;
    open_window(self);
    uv_timer_start(&self->join_timer, on_ramp, JOIN_INTERVAL_MS, JOIN_INTERVAL_MS);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void finish(load_test *self)
{
    if (self->config->show_progress)
        print_progress(NULL, 0);
    uv_walk(&self->loop, close_handle, NULL);
}

static bool can_judge(const load_test *self)
{
    if (sessions_await_resume(&self->sessions, self->bots, self->started))
        return false;
    return self->result->interrupted ||
           (self->rejoined == self->left &&
            !sessions_await_tick(&self->sessions, self->bots, self->started));
}

static void on_closing(uv_timer_t *timer)
{
    load_test *self = pause_bots(timer->loop);
    outcome *result = self->result;
    rejoin(self);
    if (!self->aborted && !can_judge(self))
        return;

    bool held = judge_window(self);
    if (result->stepped && !result->interrupted && !outcome_add_step(result, held))
        abort_out_of_memory(self);
    if (held && !result->interrupted && self->wanted < self->config->clients)
        begin_step(self);
    else
        finish(self);
}

static void on_time_up(uv_timer_t *timer)
{
    load_test *self = pause_bots(timer->loop);
    close_window(self);
    uv_timer_stop(&self->step_timer);
    uv_timer_start(&self->join_timer, on_closing, JOIN_INTERVAL_MS, JOIN_INTERVAL_MS);
}

static void on_report_timer(uv_timer_t *timer)
{
    load_test *self = pause_bots(timer->loop);
    pace_clock_advance(&self->sessions.clock, clock_now_seconds());
    restart_waiting_bots(self);
    if (self->phase == PHASE_CLOSING)
        return;
    update_report(self);
    measurement_sample(&self->measured, self->started);
    const report *last = &self->result->last;
    if (self->aborted)
        finish(self);
    else if (none_is_left_to_play(self))
        on_time_up(timer);
    else if (self->config->show_progress)
        print_progress(last, self->config->duration_seconds);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    load_test *self = pause_bots(handle->loop);
    self->result->interrupted = true;
    if (self->phase != PHASE_CLOSING)
        on_time_up(&self->step_timer);
}

static void run_loop(load_test *self)
{
    uv_loop_t *loop = &self->loop;
    loop->data = self;
    uv_timer_init(loop, &self->join_timer);
    uv_timer_init(loop, &self->step_timer);
    uv_timer_init(loop, &self->report_timer);
    uv_prepare_init(loop, &self->before_sleep);
    uv_prepare_start(&self->before_sleep, resume_bots);
    uv_signal_init(loop, &self->interrupt);
    uv_signal_init(loop, &self->terminate);

    begin_step(self);
    uv_timer_start(&self->report_timer, on_report_timer, REPORT_INTERVAL_MS, REPORT_INTERVAL_MS);
    uv_signal_start(&self->interrupt, on_signal, SIGINT);
    uv_signal_start(&self->terminate, on_signal, SIGTERM);
    uv_run(loop, UV_RUN_DEFAULT);
}

static bool open_script(load_test *self)
{
    const load_test_config *config = self->config;
    if (!config->script_path)
        return true;
    script_config wanted = { .path = config->script_path,
                             .threads = drivers_count(self->threads),
                             .seed = config->client.seed,
                             .timeout_ms = config->client.timeout_ms,
                             .results = &self->result->scripted };
    self->setup.script = script_open(&wanted, self->problem);
    return self->setup.script;
}

bool load_test_run(const load_test_config *config, outcome *result, error *problem)
{
    double max_delay_ms = config->max_latency_ms + config->client.jitter_ms;
    load_test self = {
        .config = config,
        .result = result,
        .problem = problem,
        .bots = calloc(config->clients, sizeof *self.bots),
        .setup = { &config->target, &config->events, .light = config->light,
                   .rejoins = config->rejoin, .components = &result->components },
        .paused = true,
        .sessions = { .paces = calloc(config->sessions, sizeof(session_pace)),
                      .count = config->sessions,
                      .max_delay_seconds = max_delay_ms / 1000,
                      .delay_spread_seconds = (max_delay_ms - config->min_latency_ms) / 1000 },
        .logins = { config, .random = config->client.seed },
    };
    double *scratch = calloc(config->clients, METRIC_COUNT * sizeof *scratch);
    int status = self.bots && self.sessions.paces && scratch ? uv_loop_init(&self.loop) : UV_ENOMEM;
    result->stepped = config->step;
    result->last.verifying = config->client.verify;
    if (status == 0)
        status = uv_random(NULL, NULL, &self.logins.run_id, sizeof self.logins.run_id, 0, NULL);
    if (status == 0)
        status = uv_mutex_init(&self.setup.lock);
    self.threads = status ? NULL : drivers_create(config->threads, config->clients, problem);
    self.aborted = !self.threads || !open_script(&self);
    self.measured = measurement_begin(result, self.bots, self.threads, scratch);
    if (!self.aborted)
        run_loop(&self);

    if (status == 0)
        uv_loop_close(&self.loop);
    drivers_destroy(self.threads);
    script_close(self.setup.script);
    for (uint32_t i = 0; i < self.started; i++)
        bot_free(&self.bots[i]);
    free(self.bots);
    free(self.sessions.paces);
    free(scratch);
    return status ? error_fail(problem, "cannot start: %s", uv_strerror(status)) : !self.aborted;
}
