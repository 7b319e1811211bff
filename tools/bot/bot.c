#include "tools/bot/bot.h"

#include "protocol/base/random.h"
#include "server/cli/clock.h"

#include <math.h>
#include <stdlib.h>

#define MIN_WINDOW_SECONDS 0.2 /* a rate taken over less is noise */

static void on_alarm(uv_timer_t *alarm);

static void close_handle(uv_handle_t *handle)
{
    if (handle->loop && !uv_is_closing(handle))
        uv_close(handle, NULL);
}

void bot_stop(bot *self)
{
    close_handle((uv_handle_t *)&self->readable);
    close_handle((uv_handle_t *)&self->alarm);
}

void bot_free(bot *self)
{
    tw_client_destroy(self->client);
    free(self->input);
}

static void give_up(bot *self, const char *reason)
{
    self->state = self->state == BOT_PLAYING ? BOT_DROPPED : BOT_FAILED;
    self->closed_seconds = clock_now_seconds();
    error_set(&self->failure, "%s", reason);
    bot_stop(self);
}

static void steer(bot *self, const tw_client_status *status, double seconds)
{
    self->steered_tick = status->tick;
    if (pilot_steer(&self->pilot, status->input, self->input, seconds))
        tw_client_send_input(self->client, status->input, self->input);
}

static tw_entity pick_target(void *context, uint64_t *random)
{
    tw_column all;
    tw_client_column(context, NULL, &all);
    return all.count ? all.entities[random_below(random, all.count)] : 0;
}

static void begin_play(bot *self, double now_seconds)
{
    self->state = BOT_PLAYING;
    self->connected_seconds = now_seconds;
    bot_restart_window(self, now_seconds);

    const tw_client_status *status = tw_client_get_status(self->client);
    if (!status->input)
        return;
    self->input = calloc(1, status->input->size + 1);
    if (self->input)
        steer(self, status, 1);
    else
        give_up(self, "the bot ran out of memory");
}

static void play(bot *self)
{
    const tw_client_status *status = tw_client_get_status(self->client);
    if (self->input && status->tick != self->steered_tick)
        steer(self, status, (double)(status->tick - self->steered_tick) / status->tick_rate);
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
        play(self);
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

void bot_start(bot *self, uv_loop_t *loop, const tw_client_options *options)
{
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

void bot_restart_window(bot *self, double now_seconds)
{
    if (self->state == BOT_PLAYING)
        self->window = (bot_window){ .start_seconds = now_seconds,
                                     .start = *tw_client_get_status(self->client) };
}

void bot_sample(bot *self)
{
    if (self->state != BOT_PLAYING)
        return;
    const tw_client_status *status = tw_client_get_status(self->client);
    bot_window *window = &self->window;
    if (window->start.tick == 0) /* the first snapshot had not come, so there was no tick yet */
        bot_restart_window(self, clock_now_seconds());

    tw_column all;
    tw_client_column(self->client, NULL, &all);
    window->entity_total += all.count;
    window->entity_samples++;
    window->round_trip_total_ms += status->round_trip_ms;
    window->round_trip_samples += status->round_trip_ms > 0;
}

static double ratio(double amount, double whole)
{
    return whole > 0 ? amount / whole : NAN;
}

void bot_figures(const bot *self, double now_seconds, double figures[FIGURES])
{
    for (int i = 0; i < FIGURES; i++)
        figures[i] = NAN;
    if (self->state != BOT_PLAYING && self->state != BOT_DROPPED)
        return;

    const bot_window *window = &self->window;
    const tw_client_status *start = &window->start, *end = tw_client_get_status(self->client);
    double end_seconds = self->state == BOT_PLAYING ? now_seconds : self->closed_seconds;
    double seconds = end_seconds - window->start_seconds;
    double received = (double)(end->snapshots_received - start->snapshots_received);
    double lost = (double)end->snapshots_lost - (double)start->snapshots_lost;

    figures[FIGURE_CONNECT_MS] = (self->connected_seconds - self->started_seconds) * 1000;
    figures[FIGURE_ROUND_TRIP_MS] = ratio(window->round_trip_total_ms, window->round_trip_samples);
    figures[FIGURE_ENTITIES] = ratio(window->entity_total, window->entity_samples);
    figures[FIGURE_LOSS_PERCENT] = ratio(100 * fmax(lost, 0), lost + received);
    if (start->tick == 0 || seconds < MIN_WINDOW_SECONDS)
        return;
    figures[FIGURE_TICKS_PER_SECOND] = (double)(end->tick - start->tick) / seconds;
    figures[FIGURE_SNAPSHOTS_PER_SECOND] = received / seconds;
    figures[FIGURE_DOWN_BYTES_PER_SECOND] =
        (double)(end->bytes_received - start->bytes_received) / seconds;
    figures[FIGURE_UP_BYTES_PER_SECOND] = (double)(end->bytes_sent - start->bytes_sent) / seconds;
}
