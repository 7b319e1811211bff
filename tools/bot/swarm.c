#include "tools/bot/swarm.h"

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

enum { JOIN_INTERVAL_MS = 10, SURVEY_INTERVAL_MS = 500, TICKET_LIFE_SECONDS = 300 };

/* A step without --min-ticks must keep this share of the game's own rate. */
#define KEEPING_UP 0.95

/* What this process has used, up to some moment. */
typedef struct usage {
    double seconds, cpu_seconds, idle_seconds, peak_bytes;
} usage;

typedef struct swarm {
    const swarm_plan *plan;
    outcome *result;
    error *problem;
    bool broken; /* it cannot go on, and the problem says why */
    bot *bots;
    double *scratch;
    uint64_t random;
    uint64_t run; /* in the players' ids, so that two swarms do not take each other's seats */

    uint32_t started, wanted; /* in this step */
    uint32_t started_before;  /* by the steps before */
    bool ramped;
    uint64_t left, rejoined;    /* turns that churn has taken in this step */
    usage at_launch, at_window; /* a window is a ramp, or the play after it */
    double played_before;       /* seconds, by all clients before the window */

    uv_loop_t loop;
    uv_timer_t joins; /* runs the ramp, and then any churn */
    uv_timer_t time_up;
    uv_timer_t survey;
    uv_signal_t interrupt, terminate;
} swarm;

/* Measuring. */

static usage usage_now(swarm *self)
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

static void survey(swarm *self)
{
    for (uint32_t i = 0; i < self->started; i++)
        bot_sample(&self->bots[i]);

    usage now = usage_now(self), then = self->at_window;
    report *result = &self->result->last;
    report_gather(result, self->bots, self->wanted, now.seconds, self->scratch);
    result->verifying = self->plan->client.verify;
    result->seconds = self->ramped ? now.seconds - then.seconds : 0;
    result->bytes_per_client =
        (now.peak_bytes - self->at_launch.peak_bytes) / fmax(self->started, 1);

    /* Over a moment, the load says nothing. */
    double seconds = fmax(now.seconds - then.seconds, SURVEY_INTERVAL_MS / 1000.0);
    double busy_seconds = now.seconds - then.seconds - (now.idle_seconds - then.idle_seconds);
    result->cpu_percent = 100 * (now.cpu_seconds - then.cpu_seconds) / seconds;
    result->busy_percent = 100 * busy_seconds / seconds;
}

static void note_moment(swarm *self)
{
    uint32_t measured = 0;
    for (uint32_t i = 0; i < self->started; i++) {
        const bot *each = &self->bots[i];
        if (each->state == BOT_PLAYING && tw_client_get_status(each->client)->round_trip_ms > 0)
            self->scratch[measured++] = tw_client_get_status(each->client)->round_trip_ms;
    }
    spread trips = spread_of(self->scratch, measured);
    const report *last = &self->result->last;
    moment now = { .seconds = clock_now_seconds() - self->at_launch.seconds,
                   .playing = last->in_state[BOT_PLAYING],
                   .round_trip_p50_ms = measured ? trips.p50 : NAN,
                   .round_trip_p99_ms = measured ? trips.p99 : NAN,
                   .total = last->total };
    timeline_offer(&self->result->history, &now);
}

static void run_out_of_memory(swarm *self)
{
    self->broken = true;
    error_set(self->problem, "out of memory");
}

static void count_components(swarm *self, const bot *player, double weight)
{
    if (player->client && !shares_add(&self->result->components, player->client, weight))
        run_out_of_memory(self);
}

static void open_window(swarm *self)
{
    self->at_window = usage_now(self);
    self->result->components.count = 0;
    self->played_before = 0;
    for (uint32_t i = 0; i < self->started; i++) {
        bot *player = &self->bots[i];
        bot_restart_window(player);
        count_components(self, player, -1);
        self->played_before += player->window.start.of[TALLY_SECONDS];
    }
}

/* Returns whether it passed. */
static bool close_window(swarm *self)
{
    for (uint32_t i = 0; i < self->started; i++) {
        bot_stop_resuming(&self->bots[i]);
        count_components(self, &self->bots[i], 1);
    }
    survey(self);

    outcome *result = self->result;
    double played = result->last.total.of[TALLY_SECONDS] - self->played_before;
    for (uint32_t i = 0; i < result->components.count; i++)
        result->components.items[i].bytes *= played > 0 ? 1 / played : 0;
    shares_rank(&result->components);

    double limits[THRESHOLD_KINDS];
    memcpy(limits, self->plan->limits, sizeof limits);
    if (result->stepped && isnan(limits[MIN_TICKS]))
        limits[MIN_TICKS] = KEEPING_UP * result->last.tick_rate;
    return outcome_judge(result, limits);
}

/* Joining. */

static bool issue_ticket(swarm *self, const tw_client_options *options,
                         char ticket[TICKET_CAPACITY])
{
    char player[TW_MAX_PLAYER_ID + 1];
    snprintf(player, sizeof player, "%s-%016" PRIx64, options->name, self->run);
    ticket_request order = { .player = player,
                             .audience = self->plan->audience,
                             .session = options->session,
                             .expires = time(NULL) + TICKET_LIFE_SECONDS };
    self->broken =
        self->broken || !ticket_issue(&order, &self->plan->secret, ticket, self->problem);
    return !self->broken;
}

static void start_bot(swarm *self, uint32_t index)
{
    const swarm_plan *plan = self->plan;
    char name[TW_MAX_NAME + 1], session[TW_MAX_NAME + 1], ticket[TICKET_CAPACITY];
    snprintf(name, sizeof name, "bot-%u", index + 1);
    snprintf(session, sizeof session, "bots-%u", index % plan->sessions + 1);

    tw_client_options options = plan->client;
    options.name = name;
    if (plan->sessions > 1)
        options.session = session;
    options.seed = random_next(&self->random);
    options.latency_ms =
        (uint32_t)round(random_between(&self->random, plan->min_latency_ms, plan->max_latency_ms));
    if (plan->secret.size)
        options.ticket = ticket;
    if (!plan->secret.size || issue_ticket(self, &options, ticket))
        bot_start(&self->bots[index], &self->loop, &options, &plan->events);
}

/* Those who left at the last call, whose handles have closed since. */
static void rejoin(swarm *self)
{
    for (; self->rejoined < self->left; self->rejoined++) {
        uint32_t index = (uint32_t)(self->rejoined % self->started);
        if (self->bots[index].state == BOT_WAITING)
            start_bot(self, index);
    }
}

static void on_churn(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    rejoin(self);
    double due = (clock_now_seconds() - self->at_window.seconds) * self->plan->churn_per_second;
    for (; (double)self->left + 1 <= due; self->left++) {
        bot *player = &self->bots[self->left % self->started];
        if (player->state != BOT_PLAYING || player->resuming)
            continue;
        count_components(self, player, 1);
        bot_leave(player);
    }
}

static bool all_have_joined_or_failed(const swarm *self)
{
    for (uint32_t i = self->wanted; i-- > 0;)
        if (self->bots[i].state == BOT_WAITING || self->bots[i].state == BOT_CONNECTING)
            return false;
    return true;
}

/* The course of a run. */

static void on_time_up(uv_timer_t *timer);

static void on_ramp(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    const swarm_plan *plan = self->plan;
    rejoin(self);
    double due = (clock_now_seconds() - self->at_window.seconds) * plan->joins_per_second;
    while (self->started < self->wanted && self->started - self->started_before <= due)
        start_bot(self, self->started++);
    if (!all_have_joined_or_failed(self))
        return;

    self->ramped = true;
    self->left = self->rejoined = 0;
    open_window(self);
    uv_update_time(&self->loop);
    uv_timer_start(&self->time_up, on_time_up, (uint64_t)(plan->duration_seconds * 1000), 0);
    uv_timer_stop(timer);
    if (plan->churn_per_second > 0)
        uv_timer_start(timer, on_churn, JOIN_INTERVAL_MS, JOIN_INTERVAL_MS);
}

static void begin_step(swarm *self)
{
    const swarm_plan *plan = self->plan;
    uint32_t stepped = self->wanted + plan->step;
    self->wanted = plan->step && stepped < plan->clients ? stepped : plan->clients;
    self->started_before = self->started;
    self->ramped = false;
    open_window(self);
    uv_timer_start(&self->joins, on_ramp, JOIN_INTERVAL_MS, JOIN_INTERVAL_MS);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void finish(swarm *self)
{
    if (self->plan->show_progress)
        print_progress(NULL, 0);
    uv_walk(&self->loop, close_handle, NULL);
}

static void on_time_up(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    outcome *result = self->result;
    bool held = close_window(self);
    const spread *figures = result->last.figures;
    load_step step = { .clients = self->wanted,
                       .ticks_per_second = figures[FIGURE_TICKS_PER_SECOND].mean,
                       .round_trip_p99_ms = figures[FIGURE_ROUND_TRIP_MS].p99,
                       .down_bytes_per_second = figures[FIGURE_DOWN_BYTES_PER_SECOND].mean,
                       .held = held };
    if (result->stepped && !array_push(&result->steps, step))
        run_out_of_memory(self);
    if (held && self->wanted < self->plan->clients)
        begin_step(self);
    else
        finish(self);
}

static void on_survey(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    survey(self);
    note_moment(self);
    const report *last = &self->result->last;
    if (self->broken)
        finish(self);
    else if (last->in_state[BOT_FAILED] + last->in_state[BOT_DROPPED] == self->wanted)
        on_time_up(timer);
    else if (self->plan->show_progress)
        print_progress(last, self->plan->duration_seconds);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    close_window(handle->loop->data);
    finish(handle->loop->data);
}

static void run_loop(swarm *self)
{
    uv_loop_t *loop = &self->loop;
    loop->data = self;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_timer_init(loop, &self->joins);
    uv_timer_init(loop, &self->time_up);
    uv_timer_init(loop, &self->survey);
    uv_signal_init(loop, &self->interrupt);
    uv_signal_init(loop, &self->terminate);

    self->at_launch = usage_now(self);
    begin_step(self);
    uv_timer_start(&self->survey, on_survey, SURVEY_INTERVAL_MS, SURVEY_INTERVAL_MS);
    uv_signal_start(&self->interrupt, on_signal, SIGINT);
    uv_signal_start(&self->terminate, on_signal, SIGTERM);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

bool swarm_run(const swarm_plan *plan, outcome *result, error *problem)
{
    swarm self = {
        .plan = plan,
        .result = result,
        .problem = problem,
        .bots = calloc(plan->clients, sizeof *self.bots),
        .scratch = calloc(plan->clients, FIGURES * sizeof *self.scratch),
        .random = plan->client.seed,
    };
    int status = self.bots && self.scratch ? uv_loop_init(&self.loop) : UV_ENOMEM;
    result->stepped = plan->step;
    if (status == 0)
        status = uv_random(NULL, NULL, &self.run, sizeof self.run, 0, NULL);
    if (status == 0)
        run_loop(&self);

    for (uint32_t i = 0; i < self.started; i++)
        bot_free(&self.bots[i]);
    free(self.bots);
    free(self.scratch);
    return status ? error_fail(problem, "cannot start: %s", uv_strerror(status)) : !self.broken;
}
