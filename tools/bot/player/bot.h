/* One simulated player: a client that the event loop polls when a packet or a timer is due, and
 * the metrics of its connection. */
#ifndef TOOLS_BOT_PLAYER_BOT_H
#define TOOLS_BOT_PLAYER_BOT_H

#include "common/base/error.h"
#include "common/base/working_set.h"
#include "tools/bot/player/component_bytes.h"
#include "tools/bot/player/counters.h"
#include "tools/bot/player/event_rates.h"
#include "tools/bot/player/pace.h"
#include "tools/bot/script/script.h"
#include "tools/bot/target/target.h"

#include <tickwire/client.h>
#include <uv.h>

typedef enum bot_state {
    BOT_WAITING, /* for its turn to join */
    BOT_CONNECTING,
    BOT_PLAYING,
    BOT_FAILED, /* to join; this state and those after it are final */
    BOT_DROPPED,
    BOT_STALLED, /* its session stopped ticking */
    BOT_SCRIPT_ERROR,
    BOT_STATES
} bot_state;

typedef enum bot_metric {
    METRIC_CONNECT_MS,
    METRIC_ROUND_TRIP_MS,
    METRIC_TICKS_PER_SECOND,
    METRIC_DOWN_BYTES_PER_SECOND,
    METRIC_UP_BYTES_PER_SECOND,
    METRIC_SNAPSHOTS_PER_SECOND,
    METRIC_LOSS_PERCENT,
    METRIC_LATE_INPUTS_PERCENT,
    METRIC_ENTITIES,
    METRIC_COUNT
} bot_metric;

/* The period over which a bot's metrics are measured. */
typedef struct bot_window {
    counters start;
    double entity_total, round_trip_total_ms;
    uint32_t entity_samples, round_trip_samples;
    bool ticked_after; /* the bot has had a tick since the window closed */
} bot_window;

/* Totals that are kept from one login to the next. */
typedef struct bot_totals {
    counters total;
    uint32_t logins, resumes;
    double connect_total_ms;
    uint64_t events_sent;
    uint64_t verified, mismatches;
    error mismatch;
} bot_totals;

/* What all the bots of a test have in common. */
typedef struct bot_setup {
    const bot_target *target;
    const event_rates *events;
    script *script; /* NULL for random input */
    bool light;
    bool rejoins; /* a bot that has played once waits to join anew, instead of failing */
    bool closing; /* the time is up, so no bot leaves to join anew */

    uv_mutex_t lock; /* for what bots on several threads change: the sessions' paces, and these */
    component_totals *components;
    bool out_of_memory;
} bot_setup;

/* A zeroed bot is waiting. Once started, it must not move in memory. */
typedef struct bot {
    bot_state state;
    bool resuming;
    error failure; /* why it failed, was dropped or stalled */
    bot_setup *setup;
    tw_client *client;
    uv_poll_t readable;
    int descriptor; /* that it watches */
    uv_timer_t timer;
    uint32_t open_handles;
    uint32_t polls;
    working_set lines; /* that a poll reads */

    script_player scripted;
    input_generator generator;
    void *input;
    uint32_t schemas; /* the client's schema count when `input` was allocated */
    uint64_t tick;
    double tick_seconds;             /* when it arrived */
    uint64_t transfers, tick_offset; /* the offset makes the ticks go on rising after a transfer */
    session_pace *pace;

    double started_seconds, timeout_seconds;
    double closed_seconds;
    uint64_t first_tick;       /* of this login */
    double first_tick_seconds; /* zero until there is one */
    bot_totals totals;
    bot_window window;
} bot;

void bot_start(bot *self, uint32_t index, uv_loop_t *loop, bot_setup *setup,
               const tw_client_options *options, session_pace *pace);

/* Call it only after the bot's libuv handles have closed. */
void bot_free(bot *self);

/* Quits the game, and waits to start again. */
void bot_leave(bot *self);

/* Whether it has left, and may start again. */
bool bot_can_rejoin(const bot *self);

/* Whether it is trying to resume, and has had no tick since the window closed. */
bool bot_is_missing(const bot *self);
void bot_drop_if_missing(bot *self);

/* Ends its play because of its session. Ignored if it has failed or was dropped already. */
void bot_stall(bot *self, const char *reason);

/* Adds the bytes of this login, times `weight`, to the setup's components. */
void bot_count_components(const bot *self, double weight);

void bot_restart_window(bot *self);
void bot_sample(bot *self); /* ignored unless the bot is playing */

/* These two cover all logins, including the current one. */
counters bot_counters(const bot *self, double now_seconds);
bot_totals bot_current_totals(const bot *self, double now_seconds);

/* A metric that the bot has not measured is NAN. */
void bot_metrics(const bot *self, double now_seconds, double metrics[METRIC_COUNT]);

#endif
