#include "tools/bot/player/bot.h"

#include "client_lib/connection/working_set.h"
#include "client_lib/core/client.h"
#include "common/base/array.h"
#include "common/base/random.h"
#include "common/cli/clock.h"

#include <math.h>
#include <stdlib.h>

#define MIN_WINDOW_SECONDS 0.2 /* a rate measured over less time is mostly noise */

static void on_timer(uv_timer_t *timer);
static void on_readable(uv_poll_t *readable, int status, int events);

/* The time is read under the lock, so that the clock never goes back. */
static session_pace *lock_pace(const bot *self)
{
    uv_mutex_lock(&self->setup->lock);
    pace_clock_advance(self->pace->clock, clock_now_seconds());
    return self->pace;
}

static void unlock_pace(const bot *self)
{
    uv_mutex_unlock(&self->setup->lock);
}

static void on_handle_closed(uv_handle_t *handle)
{
    ((bot *)handle->data)->open_handles--;
}

static void close_handles(bot *self)
{
    uv_handle_t *handles[] = { (uv_handle_t *)&self->readable, (uv_handle_t *)&self->timer };
    for (size_t i = 0; i < COUNT_OF(handles); i++)
        if (handles[i]->loop && !uv_is_closing(handles[i]))
            uv_close(handles[i], on_handle_closed);
}

void bot_free(bot *self)
{
    tw_client_destroy(self->client);
    free(self->input);
    array_free(&self->lines);
}

static void stop_playing(bot *self)
{
    close_handles(self);
    if (self->state != BOT_PLAYING)
        return;
    pace_leave(lock_pace(self));
    unlock_pace(self);
    if (self->setup->script)
        script_end(self->setup->script, &self->scripted);
}

void bot_count_components(const bot *self, double weight)
{
    bot_setup *setup = self->setup;
    if (!self->client)
        return;
    uv_mutex_lock(&setup->lock);
    setup->out_of_memory |= !component_totals_add(setup->components, self->client, weight);
    uv_mutex_unlock(&setup->lock);
}

void bot_leave(bot *self)
{
    stop_playing(self);
    bot_count_components(self, 1);
    self->totals = bot_current_totals(self, clock_now_seconds());
    bot_free(self);
    self->state = BOT_WAITING;
    self->client = NULL;
    self->input = NULL;
    self->first_tick_seconds = 0;
    self->resuming = false;
}

bool bot_can_rejoin(const bot *self)
{
    return self->state == BOT_WAITING && !self->open_handles;
}

static void fail(bot *self, const char *reason)
{
    stop_playing(self);
    self->state = self->state == BOT_PLAYING ? BOT_DROPPED : BOT_FAILED;
    self->closed_seconds = clock_now_seconds();
    error_set(&self->failure, "%s", reason);
}

static void lose_connection(bot *self, const char *reason)
{
    if (self->setup->rejoins && self->totals.logins && !self->setup->closing)
        bot_leave(self);
    else
        fail(self, reason);
}

bool bot_is_missing(const bot *self)
{
    return self->state == BOT_PLAYING && self->resuming && !self->window.ticked_after;
}

void bot_drop_if_missing(bot *self)
{
    if (bot_is_missing(self))
        fail(self, "the server went silent: the connection was lost, and had not come back when "
                   "the time was up");
}

void bot_stall(bot *self, const char *reason)
{
    if (self->state != BOT_PLAYING && self->state != BOT_CONNECTING)
        return;
    fail(self, reason);
    self->state = BOT_STALLED;
}

static void update_input(bot *self, const tw_client_status *status, double seconds)
{
    if (input_generate(&self->generator, status->input, self->input, seconds))
        tw_client_send_input(self->client, status->input, self->input);
}

static tw_entity pick_target(void *context, uint64_t *random)
{
    tw_column all;
    tw_client_column(context, NULL, &all);
    return all.count ? all.entities[random_below(random, all.count)] : 0;
}

/* Runs again whenever a reload changes the schema. */
static void allocate_input(bot *self, const tw_client_status *status)
{
    self->schemas = status->schemas;
    if (self->setup->script)
        return;
    free(self->input);
    self->input = status->input ? calloc(1, status->input->size + 1) : NULL;
    if (self->input)
        update_input(self, status, 1);
    else if (status->input)
        fail(self, "the bot ran out of memory");
}

static void begin_play(bot *self, double now_seconds)
{
    self->state = BOT_PLAYING;
    self->totals.logins++;
    self->totals.connect_total_ms += (now_seconds - self->started_seconds) * 1000;

    const tw_client_status *status = tw_client_get_status(self->client);
    session_pace *pace = lock_pace(self);
    pace_join(pace, status->tick, status->tick_rate);
    /* The session rests while all its bots have moved to others, but their count goes on. */
    bool has_rested = pace->tick > status->tick + status->tick_rate;
    self->tick_offset = has_rested ? pace->tick - status->tick : 0;
    unlock_pace(self);
    self->tick = status->tick + self->tick_offset;
    self->tick_seconds = now_seconds;
    self->transfers = 0;
    allocate_input(self, status);
}

/* The bot still counts for the session that it joined, so its ticks go on from its last, as if that
 * session had kept time. A welcome is sent during the tick after its own. */
static uint64_t follow_tick(bot *self, const tw_client_status *status, double now_seconds)
{
    if (status->transfers != self->transfers) {
        double missed = round((now_seconds - self->tick_seconds) * status->tick_rate);
        self->tick_offset = self->tick + (uint64_t)missed - (status->tick + 1);
    }
    self->transfers = status->transfers;
    return status->tick + self->tick_offset;
}

static void play(bot *self, bool resuming, double now_seconds)
{
    self->totals.resumes += self->resuming && !resuming;
    self->resuming = resuming;
    const tw_client_status *status = tw_client_get_status(self->client);
    uint64_t tick = follow_tick(self, status, now_seconds);
    if (status->schemas != self->schemas)
        allocate_input(self, status);
    if (tick <= self->tick)
        return;
    pace_observe(lock_pace(self), tick, status->tick_rate);
    unlock_pace(self);

    /* Measuring starts here, because the welcome's tick may be old by the time it arrives. */
    if (self->first_tick_seconds == 0) {
        self->first_tick_seconds = now_seconds;
        self->first_tick = tick;
    }
    double seconds = (double)(tick - self->tick) / status->tick_rate;
    self->tick = tick;
    self->tick_seconds = now_seconds;
    self->window.ticked_after = self->setup->closing;
    if (self->input)
        update_input(self, status, seconds);
    error problem;
    if (!event_rates_send(self->setup->events, self->client, &self->generator, seconds,
                          &self->totals.events_sent, &problem))
        fail(self, problem.text);
}

static void run_script(bot *self)
{
    error problem;
    if (!script_resume(self->setup->script, &self->scripted, self->client, &problem)) {
        fail(self, problem.text);
        self->state = BOT_SCRIPT_ERROR;
    } else if (self->scripted.state == SCRIPT_QUIT && !self->setup->closing) {
        bot_leave(self);
    }
}

/* A light client that steers is polled only for each input, as a game is once in each frame. */
static void await_next_poll(bot *self)
{
    double due_seconds = self->setup->light ? client_next_send_seconds(self->client) : INFINITY;
    if (isfinite(due_seconds)) {
        if (uv_is_active((uv_handle_t *)&self->readable))
            uv_poll_stop(&self->readable);
    } else {
        due_seconds = tw_client_next_poll_seconds(self->client);
        /* A redirect between IPv4 and IPv6 changes the socket, and leaves the bot to its timer. */
        if (target_descriptor(self->setup->target, self->client) != self->descriptor)
            uv_poll_stop(&self->readable);
        else if (!uv_is_active((uv_handle_t *)&self->readable))
            uv_poll_start(&self->readable, UV_READABLE, on_readable);
    }
    due_seconds = fmin(due_seconds, self->scripted.wake_seconds);
    /* At least 1 ms: a zero timer that restarts itself keeps libuv from reading the sockets. */
    double wait_ms = ceil(due_seconds * 1000 - (double)uv_now(self->timer.loop));
    uv_timer_start(&self->timer, on_timer, (uint64_t)fmin(fmax(wait_ms, 1), 1000), 0);
}

static void prefetch_working_set(bot *self)
{
    enum { POLLS_BETWEEN_LISTINGS = 64 };
    if (self->polls++ % POLLS_BETWEEN_LISTINGS == 0) {
        self->lines.count = 0;
        client_list_working_set(self->client, &self->lines);
        working_set_add(&self->lines, self, offsetof(bot, totals));
        working_set_add(&self->lines, self->input, 1);
    }
    working_set_prefetch(&self->lines);
}

static void poll_client(bot *self)
{
    prefetch_working_set(self);
    double now_seconds = clock_now_seconds();
    uint32_t state = tw_client_poll(self->client, now_seconds);
    if (state == TW_CLOSED) {
        error reason = target_failure(self->setup->target, self->client);
        lose_connection(self, reason.text);
        return;
    }

    const char *waiting = tw_client_get_status(self->client)->waiting;
    if (self->state == BOT_PLAYING)
        play(self, state == TW_RESUMING, now_seconds);
    else if (state == TW_CONNECTED)
        begin_play(self, now_seconds);
    else if (*waiting && now_seconds > self->started_seconds + self->timeout_seconds)
        lose_connection(self, waiting); /* a player would wait for longer than a test should */

    if (self->state == BOT_PLAYING && self->setup->script)
        run_script(self);
    if (self->state == BOT_PLAYING || self->state == BOT_CONNECTING)
        await_next_poll(self);
}

static void on_timer(uv_timer_t *timer)
{
    poll_client(timer->data);
}

static void on_readable(uv_poll_t *readable, int status, int events)
{
    (void)status, (void)events; /* after an error, poll_client reads it and watches again */
    poll_client(readable->data);
}

static int watch_socket(bot *self, uv_loop_t *loop)
{
    int socket = target_descriptor(self->setup->target, self->client);
    if (socket < 0)
        return 0; /* the client is closed, and its first poll gives the reason */
    self->descriptor = socket;
    int result = uv_poll_init(loop, &self->readable, socket);
    self->readable.data = self;
    self->open_handles += result == 0;
    return result;
}

void bot_start(bot *self, uint32_t index, uv_loop_t *loop, bot_setup *setup,
               const tw_client_options *options, session_pace *pace)
{
    self->setup = setup;
    self->pace = pace;
    self->state = BOT_CONNECTING;
    self->scripted = (script_player){ .index = index, .wake_seconds = INFINITY };
    self->started_seconds = clock_now_seconds();
    self->timeout_seconds = options->timeout_ms / 1e3;
    self->client = target_connect(setup->target, options);
    if (self->client && setup->light)
        client_skip_records(self->client);
    self->generator = (input_generator){ random_mix(options->seed), pick_target, self->client };
    uv_timer_init(loop, &self->timer);
    self->timer.data = self;
    self->open_handles = 1;

    int result = self->client ? watch_socket(self, loop) : UV_ENOMEM;
    if (result)
        fail(self, uv_strerror(result));
    else
        poll_client(self);
}

counters bot_counters(const bot *self, double now_seconds)
{
    if (!self->client)
        return self->totals.total;
    const tw_client_status *status = tw_client_get_status(self->client);
    counters login = { {
        [COUNTER_DOWN_BYTES] = (double)status->bytes_received,
        [COUNTER_UP_BYTES] = (double)status->bytes_sent,
        [COUNTER_SNAPSHOTS] = (double)status->snapshots_received,
        [COUNTER_LOST_SNAPSHOTS] = (double)status->snapshots_lost,
        [COUNTER_INPUTS] = (double)status->inputs_sent,
        [COUNTER_LATE_INPUTS] = (double)status->late_inputs,
    } };
    if (self->first_tick_seconds > 0) {
        double end_seconds = self->state == BOT_PLAYING ? now_seconds : self->closed_seconds;
        login.of[COUNTER_SECONDS] = end_seconds - self->first_tick_seconds;
        login.of[COUNTER_TICKS] = (double)(self->tick - self->first_tick);
    }
    return counters_plus(self->totals.total, login);
}

bot_totals bot_current_totals(const bot *self, double now_seconds)
{
    bot_totals all = self->totals;
    if (!self->client)
        return all;
    const tw_client_status *status = tw_client_get_status(self->client);
    all.total = bot_counters(self, now_seconds);
    all.verified += status->verified;
    all.mismatches += status->mismatches;
    if (status->mismatches)
        error_set(&all.mismatch, "%s", status->mismatch);
    return all;
}

void bot_restart_window(bot *self)
{
    self->window = (bot_window){ .start = bot_counters(self, clock_now_seconds()) };
}

void bot_sample(bot *self)
{
    if (self->state != BOT_PLAYING)
        return;
    const tw_client_status *status = tw_client_get_status(self->client);
    bot_window *window = &self->window;
    tw_column all;
    tw_client_column(self->client, NULL, &all);
    window->entity_total += all.count;
    window->entity_samples += !self->setup->light;
    window->round_trip_total_ms += status->round_trip_ms;
    window->round_trip_samples += status->round_trip_ms > 0;
}

void bot_metrics(const bot *self, double now_seconds, double metrics[METRIC_COUNT])
{
    const bot_window *window = &self->window;
    counters played = counters_since(bot_counters(self, now_seconds), window->start);
    if (played.of[COUNTER_SECONDS] < MIN_WINDOW_SECONDS)
        played.of[COUNTER_SECONDS] = 0;

    metrics[METRIC_CONNECT_MS] = ratio(self->totals.connect_total_ms, self->totals.logins);
    metrics[METRIC_ROUND_TRIP_MS] = ratio(window->round_trip_total_ms, window->round_trip_samples);
    metrics[METRIC_ENTITIES] = ratio(window->entity_total, window->entity_samples);
    metrics[METRIC_LOSS_PERCENT] = counters_loss_percent(&played);
    metrics[METRIC_LATE_INPUTS_PERCENT] = counters_late_percent(&played);
    metrics[METRIC_TICKS_PER_SECOND] = counters_rate(&played, COUNTER_TICKS);
    metrics[METRIC_SNAPSHOTS_PER_SECOND] = counters_rate(&played, COUNTER_SNAPSHOTS);
    metrics[METRIC_DOWN_BYTES_PER_SECOND] = counters_rate(&played, COUNTER_DOWN_BYTES);
    metrics[METRIC_UP_BYTES_PER_SECOND] = counters_rate(&played, COUNTER_UP_BYTES);
}
