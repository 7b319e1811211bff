#include "tools/bot/bot.h"

#include "common/base/random.h"
#include "common/cli/clock.h"

#include <math.h>
#include <stdlib.h>

#define MIN_WINDOW_SECONDS 0.2 /* a rate taken over less is noise */

static void on_alarm(uv_timer_t *alarm);

static void close_handle(uv_handle_t *handle)
{
    if (handle->loop && !uv_is_closing(handle))
        uv_close(handle, NULL);
}

static void leave_loop(bot *self)
{
    close_handle((uv_handle_t *)&self->readable);
    close_handle((uv_handle_t *)&self->alarm);
}

void bot_free(bot *self)
{
    tw_client_destroy(self->client);
    free(self->input);
}

void bot_leave(bot *self)
{
    leave_loop(self);
    self->past = bot_history(self, clock_now_seconds());
    bot_free(self);
    self->state = BOT_WAITING;
    self->client = NULL;
    self->input = NULL;
    self->first_tick_seconds = 0;
}

static void give_up(bot *self, const char *reason)
{
    self->state = self->state == BOT_PLAYING ? BOT_DROPPED : BOT_FAILED;
    self->closed_seconds = clock_now_seconds();
    error_set(&self->failure, "%s", reason);
    leave_loop(self);
}

void bot_stop_resuming(bot *self)
{
    if (self->state == BOT_PLAYING && self->resuming)
        give_up(self, "the connection was lost, and had not come back when the time was up");
}

static void steer(bot *self, const tw_client_status *status, double seconds)
{
    if (pilot_steer(&self->pilot, status->input, self->input, seconds))
        tw_client_send_input(self->client, status->input, self->input);
}

static tw_entity pick_target(void *context, uint64_t *random)
{
    tw_column all;
    tw_client_column(context, NULL, &all);
    return all.count ? all.entities[random_below(random, all.count)] : 0;
}

/* Again whenever a reload changes the schema. */
static void take_controls(bot *self, const tw_client_status *status)
{
    self->schemas = status->schemas;
    free(self->input);
    self->input = status->input ? calloc(1, status->input->size + 1) : NULL;
    if (self->input)
        steer(self, status, 1);
    else if (status->input)
        give_up(self, "the bot ran out of memory");
}

static void begin_play(bot *self, double now_seconds)
{
    self->state = BOT_PLAYING;
    self->past.logins++;
    self->past.connect_total_ms += (now_seconds - self->started_seconds) * 1000;

    const tw_client_status *status = tw_client_get_status(self->client);
    self->tick = status->tick;
    take_controls(self, status);
}

static void play(bot *self, bool resuming, double now_seconds)
{
    self->past.resumes += self->resuming && !resuming;
    self->resuming = resuming;
    const tw_client_status *status = tw_client_get_status(self->client);
    if (status->schemas != self->schemas)
        take_controls(self, status);
    if (status->tick <= self->tick)
        return;

    /* Time begins here, since the welcome's tick may be long past by the time it arrives. */
    if (self->first_tick_seconds == 0) {
        self->first_tick_seconds = now_seconds;
        self->first_tick = status->tick;
    }
    double seconds = (double)(status->tick - self->tick) / status->tick_rate;
    self->tick = status->tick;
    if (self->input)
        steer(self, status, seconds);
    error problem;
    if (!chatter_send(self->events, self->client, &self->pilot, seconds, &self->past.events_sent,
                      &problem))
        give_up(self, problem.text);
}

static void wake(bot *self)
{
    double now_seconds = clock_now_seconds();
    uint32_t state = tw_client_poll(self->client, now_seconds);
    if (state == TW_CLOSED) {
        give_up(self, tw_client_error(self->client));
        return;
    }

    /* Never zero, with which a timer that is set from its own callback starves the sockets. */
    double wait_ms = ceil((tw_client_next_poll_seconds(self->client) - now_seconds) * 1000);
    uv_timer_start(&self->alarm, on_alarm, (uint64_t)fmin(fmax(wait_ms, 1), 1000), 0);

    if (self->state == BOT_PLAYING)
        play(self, state == TW_RESUMING, now_seconds);
    else if (state == TW_CONNECTED)
        begin_play(self, now_seconds);
}

static void on_alarm(uv_timer_t *alarm)
{
    wake(alarm->data);
}

static void on_readable(uv_poll_t *readable, int status, int events)
{
    (void)events;
    if (status < 0) /* libuv stops watching after an error, which the poll will read */
        uv_poll_start(readable, UV_READABLE, on_readable);
    wake(readable->data);
}

static int watch_socket(bot *self, uv_loop_t *loop)
{
    int64_t socket = tw_client_socket(self->client);
    if (socket < 0)
        return 0; /* the client is closed, and its first poll says why */
    int result = uv_poll_init_socket(loop, &self->readable, (uv_os_sock_t)socket);
    self->readable.data = self;
    return result ? result : uv_poll_start(&self->readable, UV_READABLE, on_readable);
}

void bot_start(bot *self, uv_loop_t *loop, const tw_client_options *options, const chatter *events)
{
    self->events = events;
    self->state = BOT_CONNECTING;
    self->started_seconds = clock_now_seconds();
    self->client = tw_client_connect(options);
    self->pilot = (pilot){ random_mix(options->seed), pick_target, self->client };
    uv_timer_init(loop, &self->alarm);
    self->alarm.data = self;

    int result = self->client ? watch_socket(self, loop) : UV_ENOMEM;
    if (result)
        give_up(self, uv_strerror(result));
    else
        wake(self);
}

tally bot_tally(const bot *self, double now_seconds)
{
    if (!self->client)
        return self->past.total;
    const tw_client_status *status = tw_client_get_status(self->client);
    tally login = { {
        [TALLY_DOWN_BYTES] = (double)status->bytes_received,
        [TALLY_UP_BYTES] = (double)status->bytes_sent,
        [TALLY_SNAPSHOTS] = (double)status->snapshots_received,
        [TALLY_LOST_SNAPSHOTS] = (double)status->snapshots_lost,
        [TALLY_INPUTS] = (double)status->inputs_sent,
        [TALLY_LATE_INPUTS] = (double)status->late_inputs,
    } };
    if (self->first_tick_seconds > 0) {
        double end_seconds = self->state == BOT_PLAYING ? now_seconds : self->closed_seconds;
        login.of[TALLY_SECONDS] = end_seconds - self->first_tick_seconds;
        login.of[TALLY_TICKS] = (double)(status->tick - self->first_tick);
    }
    return tally_plus(self->past.total, login);
}

bot_past bot_history(const bot *self, double now_seconds)
{
    bot_past all = self->past;
    if (!self->client)
        return all;
    const tw_client_status *status = tw_client_get_status(self->client);
    all.total = bot_tally(self, now_seconds);
    all.verified += status->verified;
    all.mismatches += status->mismatches;
    if (status->mismatches)
        error_set(&all.mismatch, "%s", status->mismatch);
    return all;
}

void bot_restart_window(bot *self)
{
    self->window = (bot_window){ .start = bot_tally(self, clock_now_seconds()) };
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
    window->entity_samples++;
    window->round_trip_total_ms += status->round_trip_ms;
    window->round_trip_samples += status->round_trip_ms > 0;
}

void bot_figures(const bot *self, double now_seconds, double figures[FIGURES])
{
    const bot_window *window = &self->window;
    tally played = tally_since(bot_tally(self, now_seconds), window->start);
    if (played.of[TALLY_SECONDS] < MIN_WINDOW_SECONDS)
        played.of[TALLY_SECONDS] = 0;

    figures[FIGURE_CONNECT_MS] = ratio(self->past.connect_total_ms, self->past.logins);
    figures[FIGURE_ROUND_TRIP_MS] = ratio(window->round_trip_total_ms, window->round_trip_samples);
    figures[FIGURE_ENTITIES] = ratio(window->entity_total, window->entity_samples);
    figures[FIGURE_LOSS_PERCENT] = tally_loss_percent(&played);
    figures[FIGURE_LATE_INPUTS_PERCENT] = tally_late_percent(&played);
    figures[FIGURE_TICKS_PER_SECOND] = tally_rate(&played, TALLY_TICKS);
    figures[FIGURE_SNAPSHOTS_PER_SECOND] = tally_rate(&played, TALLY_SNAPSHOTS);
    figures[FIGURE_DOWN_BYTES_PER_SECOND] = tally_rate(&played, TALLY_DOWN_BYTES);
    figures[FIGURE_UP_BYTES_PER_SECOND] = tally_rate(&played, TALLY_UP_BYTES);
}
