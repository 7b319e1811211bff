#include "tools/bot/load_test.h"

#include "common/base/random.h"
#include "common/cli/clock.h"
#include "common/tickets/ticket.h"
#include "tools/bot/print.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { JOIN_INTERVAL_MS = 10, REPORT_INTERVAL_MS = 500, TICKET_LIFE_SECONDS = 300 };

/* Without --min-ticks, a step must reach this fraction of the game's tick rate. */
#define MIN_TICK_RATE_RATIO 0.95

/* The resources that this process has used so far. */
typedef struct usage {
    double seconds, cpu_seconds, idle_seconds, peak_bytes;
} usage;

typedef struct load_test {
    const load_test_config *config;
    outcome *result;
    error *problem;
    bool aborted; /* the test cannot continue, and `problem` says why */
    bot *bots;
    double *scratch;
    uint64_t random;
    uint64_t run_id; /* part of each player id, so that two runs never share a player slot */

    uint32_t started, wanted; /* in this step */
    uint32_t started_before;  /* by earlier steps */
    bool ramped;
    uint64_t left, rejoined;    /* bots that churn has visited in this step */
    usage at_launch, at_window; /* a window is either a ramp or the play after it */
    double played_before;       /* seconds played by all clients before this window */

    uv_loop_t loop;
    uv_timer_t join_timer; /* runs the ramp, and then any churn */
    uv_timer_t step_timer;
    uv_timer_t report_timer;
    uv_signal_t interrupt, terminate;
} load_test;

/* Measuring. */

static usage usage_now(load_test *self)
{
    uv_rusage_t used = { 0 };
    uv_getrusage(&used);
    return (usage){
        .seconds = clock_now_seconds(),
        .cpu_seconds = (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                       (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6,
        .idle_seconds = (double)uv_metrics_idle_time(&self->loop) / 1e9,
        .peak_bytes = (double)used.ru_maxrss * 1024,
    };
}

static void update_report(load_test *self)
{
    for (uint32_t i = 0; i < self->started; i++)
        bot_sample(&self->bots[i]);

    usage now = usage_now(self), then = self->at_window;
    report *result = &self->result->last;
    report_gather(result, self->bots, self->wanted, now.seconds, self->scratch);
    result->verifying = self->config->client.verify;
    result->seconds = self->ramped ? now.seconds - then.seconds : 0;
    result->bytes_per_client =
        (now.peak_bytes - self->at_launch.peak_bytes) / fmax(self->started, 1);

    /* A minimum duration, because the load over a very short time is meaningless. */
    double seconds = fmax(now.seconds - then.seconds, REPORT_INTERVAL_MS / 1000.0);
    double busy_seconds = now.seconds - then.seconds - (now.idle_seconds - then.idle_seconds);
    result->cpu_percent = 100 * (now.cpu_seconds - then.cpu_seconds) / seconds;
    result->busy_percent = 100 * busy_seconds / seconds;
}

static void record_sample(load_test *self)
{
    uint32_t measured = 0;
    for (uint32_t i = 0; i < self->started; i++) {
        const bot *player = &self->bots[i];
        if (player->state == BOT_PLAYING && tw_client_get_status(player->client)->round_trip_ms > 0)
            self->scratch[measured++] = tw_client_get_status(player->client)->round_trip_ms;
    }
    distribution round_trips = distribution_of(self->scratch, measured);
    const report *last = &self->result->last;
    timeline_sample now = { .seconds = clock_now_seconds() - self->at_launch.seconds,
                            .playing = last->in_state[BOT_PLAYING],
                            .round_trip_p50_ms = measured ? round_trips.p50 : NAN,
                            .round_trip_p99_ms = measured ? round_trips.p99 : NAN,
                            .total = last->total };
    timeline_add(&self->result->history, &now);
}

static void abort_out_of_memory(load_test *self)
{
    self->aborted = true;
    error_set(self->problem, "out of memory");
}

static void count_components(load_test *self, const bot *player, double weight)
{
    if (player->client && !component_totals_add(&self->result->components, player->client, weight))
        abort_out_of_memory(self);
}

static void open_window(load_test *self)
{
    self->at_window = usage_now(self);
    self->result->components.count = 0;
    self->played_before = 0;
    for (uint32_t i = 0; i < self->started; i++) {
        bot *player = &self->bots[i];
        bot_restart_window(player);
        count_components(self, player, -1);
        self->played_before += player->window.start.of[COUNTER_SECONDS];
    }
}

/* Returns whether the window passed its thresholds. */
static bool close_window(load_test *self)
{
    for (uint32_t i = 0; i < self->started; i++) {
        bot_stop_resuming(&self->bots[i]);
        count_components(self, &self->bots[i], 1);
    }
    update_report(self);

    outcome *result = self->result;
    double played = result->last.total.of[COUNTER_SECONDS] - self->played_before;
    for (uint32_t i = 0; i < result->components.count; i++)
        result->components.items[i].bytes *= played > 0 ? 1 / played : 0;
    component_totals_sort(&result->components);

    double limits[THRESHOLD_KINDS];
    memcpy(limits, self->config->limits, sizeof limits);
    if (result->stepped && isnan(limits[MIN_TICKS]))
        limits[MIN_TICKS] = MIN_TICK_RATE_RATIO * result->last.tick_rate;
    return outcome_check_thresholds(result, limits);
}

/* Joining. */

static bool issue_ticket(load_test *self, const tw_client_options *options,
                         char ticket[TICKET_CAPACITY])
{
    char player[TW_MAX_PLAYER_ID + 1];
    snprintf(player, sizeof player, "%s-%016" PRIx64, options->name, self->run_id);
    ticket_request request = { .player = player,
                               .audience = self->config->audience,
                               .session = options->session,
                               .expires = time(NULL) + TICKET_LIFE_SECONDS };
    self->aborted =
        self->aborted || !ticket_issue(&request, &self->config->secret, ticket, self->problem);
    return !self->aborted;
}

static void start_bot(load_test *self, uint32_t index)
{
    const load_test_config *config = self->config;
    char name[TW_MAX_NAME + 1], session[TW_MAX_NAME + 1], ticket[TICKET_CAPACITY];
    snprintf(name, sizeof name, "bot-%u", index + 1);
    snprintf(session, sizeof session, "bots-%u", index % config->sessions + 1);

    tw_client_options options = config->client;
    options.name = name;
    if (config->sessions > 1)
        options.session = session;
    options.seed = random_next(&self->random);
    options.latency_ms = (uint32_t)round(
        random_between(&self->random, config->min_latency_ms, config->max_latency_ms));
    if (config->secret.size)
        options.ticket = ticket;
    if (!config->secret.size || issue_ticket(self, &options, ticket))
        bot_start(&self->bots[index], &self->loop, &options, &config->events);
}

/* Restarts the bots that left on the previous call. Their handles have closed by now. */
static void rejoin(load_test *self)
{
    for (; self->rejoined < self->left; self->rejoined++) {
        uint32_t index = (uint32_t)(self->rejoined % self->started);
        if (self->bots[index].state == BOT_WAITING)
            start_bot(self, index);
    }
}

static void on_churn(uv_timer_t *timer)
{
    load_test *self = timer->loop->data;
    rejoin(self);
    double due = (clock_now_seconds() - self->at_window.seconds) * self->config->churn_per_second;
    for (; (double)self->left + 1 <= due; self->left++) {
        bot *player = &self->bots[self->left % self->started];
        if (player->state != BOT_PLAYING || player->resuming)
            continue;
        count_components(self, player, 1);
        bot_leave(player);
    }
}

static bool all_have_joined_or_failed(const load_test *self)
{
    for (uint32_t i = self->wanted; i-- > 0;)
        if (self->bots[i].state == BOT_WAITING || self->bots[i].state == BOT_CONNECTING)
            return false;
    return true;
}

/* Steps and the event loop. */

static void on_step_end(uv_timer_t *timer);

static void on_ramp(uv_timer_t *timer)
{
    load_test *self = timer->loop->data;
    const load_test_config *config = self->config;
    rejoin(self);
    double due = (clock_now_seconds() - self->at_window.seconds) * config->joins_per_second;
    while (self->started < self->wanted && self->started - self->started_before <= due)
        start_bot(self, self->started++);
    if (!all_have_joined_or_failed(self))
        return;

    self->ramped = true;
    self->left = self->rejoined = 0;
    open_window(self);
    uv_update_time(&self->loop);
    uv_timer_start(&self->step_timer, on_step_end, (uint64_t)(config->duration_seconds * 1000), 0);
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
    self->ramped = false;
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

static void on_step_end(uv_timer_t *timer)
{
    load_test *self = timer->loop->data;
    outcome *result = self->result;
    bool held = close_window(self);
    const distribution *metrics = result->last.metrics;
    load_step step = { .clients = self->wanted,
                       .ticks_per_second = metrics[METRIC_TICKS_PER_SECOND].mean,
                       .round_trip_p99_ms = metrics[METRIC_ROUND_TRIP_MS].p99,
                       .down_bytes_per_second = metrics[METRIC_DOWN_BYTES_PER_SECOND].mean,
                       .held = held };
    if (result->stepped && !array_push(&result->steps, step))
        abort_out_of_memory(self);
    if (held && self->wanted < self->config->clients)
        begin_step(self);
    else
        finish(self);
}

static void on_report_timer(uv_timer_t *timer)
{
    load_test *self = timer->loop->data;
    update_report(self);
    record_sample(self);
    const report *last = &self->result->last;
    if (self->aborted)
        finish(self);
    else if (last->in_state[BOT_FAILED] + last->in_state[BOT_DROPPED] == self->wanted)
        on_step_end(timer);
    else if (self->config->show_progress)
        print_progress(last, self->config->duration_seconds);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    close_window(handle->loop->data);
    finish(handle->loop->data);
}

static void run_loop(load_test *self)
{
    uv_loop_t *loop = &self->loop;
    loop->data = self;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_timer_init(loop, &self->join_timer);
    uv_timer_init(loop, &self->step_timer);
    uv_timer_init(loop, &self->report_timer);
    uv_signal_init(loop, &self->interrupt);
    uv_signal_init(loop, &self->terminate);

    self->at_launch = usage_now(self);
    begin_step(self);
    uv_timer_start(&self->report_timer, on_report_timer, REPORT_INTERVAL_MS, REPORT_INTERVAL_MS);
    uv_signal_start(&self->interrupt, on_signal, SIGINT);
    uv_signal_start(&self->terminate, on_signal, SIGTERM);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

bool load_test_run(const load_test_config *config, outcome *result, error *problem)
{
    load_test self = {
        .config = config,
        .result = result,
        .problem = problem,
        .bots = calloc(config->clients, sizeof *self.bots),
        .scratch = calloc(config->clients, METRIC_COUNT * sizeof *self.scratch),
        .random = config->client.seed,
    };
    int status = self.bots && self.scratch ? uv_loop_init(&self.loop) : UV_ENOMEM;
    result->stepped = config->step;
    if (status == 0)
        status = uv_random(NULL, NULL, &self.run_id, sizeof self.run_id, 0, NULL);
    if (status == 0)
        run_loop(&self);

    for (uint32_t i = 0; i < self.started; i++)
        bot_free(&self.bots[i]);
    free(self.bots);
    free(self.scratch);
    return status ? error_fail(problem, "cannot start: %s", uv_strerror(status)) : !self.aborted;
}
