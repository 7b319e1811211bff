/* One simulated player: a client that sleeps on the loop until it has something to do, and the
 * figures of its connection. */
#ifndef TOOLS_BOT_BOT_H
#define TOOLS_BOT_BOT_H

#include "protocol/base/error.h"
#include "tools/bot/pilot.h"

#include <tickwire/client.h>
#include <uv.h>

typedef enum bot_state {
    BOT_WAITING, /* for its turn in the ramp */
    BOT_CONNECTING,
    BOT_PLAYING,
    BOT_FAILED, /* never got in */
    BOT_DROPPED,
    BOT_STATES
} bot_state;

typedef enum bot_figure {
    FIGURE_CONNECT_MS,
    FIGURE_ROUND_TRIP_MS,
    FIGURE_TICKS_PER_SECOND,
    FIGURE_DOWN_BYTES_PER_SECOND,
    FIGURE_UP_BYTES_PER_SECOND,
    FIGURE_SNAPSHOTS_PER_SECOND,
    FIGURE_LOSS_PERCENT,
    FIGURE_ENTITIES,
    FIGURES
} bot_figure;

/* The stretch of play over which a bot's figures are taken. */
typedef struct bot_window {
    double start_seconds;
    tw_client_status start; /* only its numbers are read */
    double entity_total, round_trip_total_ms;
    uint32_t entity_samples, round_trip_samples;
} bot_window;

/* The zero bot is waiting. Once started it must not move. */
typedef struct bot {
    bot_state state;
    error failure; /* why it failed or was dropped */
    tw_client *client;
    uv_poll_t readable;
    uv_timer_t alarm;

    pilot pilot;
    void *input;
    uint64_t steered_tick;

    double started_seconds, connected_seconds, closed_seconds;
    bot_window window;
} bot;

void bot_start(bot *self, uv_loop_t *loop, const tw_client_options *options);

/* Takes the bot off the loop, which must run once more before bot_free. */
void bot_stop(bot *self);
void bot_free(bot *self);

/* Both are ignored unless the bot is playing. */
void bot_restart_window(bot *self, double now_seconds);
void bot_sample(bot *self);

/* Each is NAN if the bot has not measured it. */
void bot_figures(const bot *self, double now_seconds, double figures[FIGURES]);

#endif
