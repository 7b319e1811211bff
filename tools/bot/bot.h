/* One simulated player: a client that sleeps on the loop until it has something to do, and the
 * figures of its connection. */
#ifndef TOOLS_BOT_BOT_H
#define TOOLS_BOT_BOT_H

#include "common/base/error.h"
#include "tools/bot/chatter.h"
#include "tools/bot/tally.h"

#include <tickwire/client.h>
#include <uv.h>

typedef enum bot_state {
    BOT_WAITING, /* for its turn to join */
    BOT_CONNECTING,
    BOT_PLAYING,
    BOT_FAILED, /* did not get in */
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
    FIGURE_LATE_INPUTS_PERCENT,
    FIGURE_ENTITIES,
    FIGURES
} bot_figure;

/* The stretch of play over which a bot's figures are taken. */
typedef struct bot_window {
    tally start;
    double entity_total, round_trip_total_ms;
    uint32_t entity_samples, round_trip_samples;
} bot_window;

/* What outlasts a login. */
typedef struct bot_past {
    tally total;
    uint32_t logins, resumes;
    double connect_total_ms;
    uint64_t events_sent;
    uint64_t verified, mismatches;
    error mismatch;
} bot_past;

/* The zero bot is waiting. Once started it must not move. */
typedef struct bot {
    bot_state state;
    bool resuming;
    error failure; /* why it failed or was dropped */
    tw_client *client;
    uv_poll_t readable;
    uv_timer_t alarm;

    pilot pilot;
    const chatter *events;
    void *input;
    uint32_t schemas; /* the count at which the input was made */
    uint64_t tick;

    double started_seconds;
    double closed_seconds;
    uint64_t first_tick;       /* of this login */
    double first_tick_seconds; /* zero until there is one */
    bot_past past;
    bot_window window;
} bot;

void bot_start(bot *self, uv_loop_t *loop, const tw_client_options *options, const chatter *events);

/* For once its handles have been closed. */
void bot_free(bot *self);

/* Quits the game. The bot is waiting, and may start again once the loop has run. */
void bot_leave(bot *self);

/* Drops a bot whose connection is lost and not yet back. */
void bot_stop_resuming(bot *self);

void bot_restart_window(bot *self);
void bot_sample(bot *self); /* ignored unless the bot is playing */

/* Over all its logins. */
tally bot_tally(const bot *self, double now_seconds);
bot_past bot_history(const bot *self, double now_seconds);

/* Each is NAN if the bot has not measured it. */
void bot_figures(const bot *self, double now_seconds, double figures[FIGURES]);

#endif
