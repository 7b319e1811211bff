#include "tools/bot/swarm.h"

#include "protocol/base/random.h"
#include "server/cli/clock.h"
#include "tools/bot/print.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

enum { RAMP_INTERVAL_MS = 10, SURVEY_INTERVAL_MS = 500 };

/* What this process has used, up to some moment. */
typedef struct usage {
    double seconds, cpu_seconds, idle_seconds, peak_bytes;
} usage;

typedef struct swarm {
    const swarm_plan *plan;
    report *result;
    bot *bots;
    double *scratch;
    uint32_t started;
    bool ramped;
    uint64_t random;
    usage at_launch, at_window; /* the window begins again when the ramp is over */

    uv_loop_t loop;
    uv_timer_t schedule; /* runs the ramp, and then waits for the end */
    uv_timer_t survey;
    uv_signal_t interrupt, terminate;
} swarm;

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
    report *result = self->result;
    report_gather(result, self->bots, self->plan->clients, now.seconds, self->scratch);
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

static void finish(swarm *self)
{
    survey(self);
    if (self->plan->show_progress)
        print_progress(NULL, 0);
    for (uint32_t i = 0; i < self->started; i++)
        bot_stop(&self->bots[i]);
    uv_close((uv_handle_t *)&self->schedule, NULL);
    uv_close((uv_handle_t *)&self->survey, NULL);
    uv_close((uv_handle_t *)&self->interrupt, NULL);
    uv_close((uv_handle_t *)&self->terminate, NULL);
}

static void on_survey(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    survey(self);
    if (self->ramped && self->result->in_state[BOT_PLAYING] == 0)
        finish(self);
    else if (self->plan->show_progress)
        print_progress(self->result, self->plan->duration_seconds);
}

static void on_time_up(uv_timer_t *timer)
{
    finish(timer->loop->data);
}

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    finish(handle->loop->data);
}

static void start_next_bot(swarm *self)
{
    const swarm_plan *plan = self->plan;
    uint32_t index = self->started++;
    char name[TW_MAX_NAME + 1], session[TW_MAX_NAME + 1];
    snprintf(name, sizeof name, "bot-%u", index + 1);
    snprintf(session, sizeof session, "bots-%u", index % plan->sessions + 1);

    tw_client_options options = plan->client;
    options.name = name;
    if (plan->sessions > 1)
        options.session = session;
    options.seed = random_next(&self->random);
    options.latency_ms =
        (uint32_t)round(random_between(&self->random, plan->min_latency_ms, plan->max_latency_ms));
    bot_start(&self->bots[index], &self->loop, &options);
}

static bool all_have_joined_or_failed(const swarm *self)
{
    for (uint32_t i = self->plan->clients; i-- > 0;)
        if (self->bots[i].state == BOT_WAITING || self->bots[i].state == BOT_CONNECTING)
            return false;
    return true;
}

static void on_ramp(uv_timer_t *timer)
{
    swarm *self = timer->loop->data;
    const swarm_plan *plan = self->plan;
    double due = (clock_now_seconds() - self->at_launch.seconds) * plan->joins_per_second;
    while (self->started < plan->clients && self->started <= due)
        start_next_bot(self);
    if (!all_have_joined_or_failed(self))
        return;

    self->ramped = true;
    self->at_window = usage_now(self);
    for (uint32_t i = 0; i < self->started; i++)
        bot_restart_window(&self->bots[i], self->at_window.seconds);
    uv_update_time(&self->loop);
    uv_timer_start(timer, on_time_up, (uint64_t)(plan->duration_seconds * 1000), 0);
}

static void run_loop(swarm *self)
{
    uv_loop_t *loop = &self->loop;
    loop->data = self;
    uv_loop_configure(loop, UV_METRICS_IDLE_TIME);
    uv_timer_init(loop, &self->schedule);
    uv_timer_init(loop, &self->survey);
    uv_signal_init(loop, &self->interrupt);
    uv_signal_init(loop, &self->terminate);

    self->at_launch = self->at_window = usage_now(self);
    uv_timer_start(&self->schedule, on_ramp, 0, RAMP_INTERVAL_MS);
    uv_timer_start(&self->survey, on_survey, SURVEY_INTERVAL_MS, SURVEY_INTERVAL_MS);
    uv_signal_start(&self->interrupt, on_signal, SIGINT);
    uv_signal_start(&self->terminate, on_signal, SIGTERM);
    uv_run(loop, UV_RUN_DEFAULT);
    uv_loop_close(loop);
}

bool swarm_run(const swarm_plan *plan, report *result, error *problem)
{
    swarm self = {
        .plan = plan,
        .result = result,
        .bots = calloc(plan->clients, sizeof *self.bots),
        .scratch = calloc(plan->clients, FIGURES * sizeof *self.scratch),
        .random = plan->client.seed,
    };
    int status = self.bots && self.scratch ? uv_loop_init(&self.loop) : UV_ENOMEM;
    if (status == 0)
        run_loop(&self);

    for (uint32_t i = 0; i < self.started; i++)
        bot_free(&self.bots[i]);
    free(self.bots);
    free(self.scratch);
    return status == 0 || error_fail(problem, "cannot start: %s", uv_strerror(status));
}
