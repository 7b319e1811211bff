/* A game that echoes each event, and logs when a player is away or leaves. It stands still in
 * `setup` or `join` for as long as the file that a setting names exists. */
#include "echo_game.h"

#include <stdio.h>
#include <threads.h>
#include <tickwire/game.h>
#include <unistd.h>

static void block_on(tw_world *world, const char *setting)
{
    while (access(tw_setting_text(world, setting), F_OK) == 0)
        thrd_sleep(&(struct timespec){ .tv_nsec = 10000000 }, NULL);
}

static void setup(tw_world *world)
{
    block_on(world, "setup_lock");
    float grace_seconds = (float)tw_setting_number(world, "grace", 1, 3600);
    tw_session_configure(world, &(tw_session_options){ .grace_seconds = grace_seconds });
}

static void log_player(tw_world *world, tw_entity player, const char *status)
{
    char line[200];
    snprintf(line, sizeof line, "%s %s", tw_get(world, player, tw_player)->id, status);
    tw_log(world, line);
}

static void join(tw_world *world, tw_entity player)
{
    (void)player;
    block_on(world, "join_lock");
}

static void away(tw_world *world, tw_entity player)
{
    log_player(world, player, "is away");
}

static void leave(tw_world *world, tw_entity player)
{
    log_player(world, player, "is gone");
}

static void echo(tw_world *world, const tw_event *event)
{
    tw_event_send(world, event->player, event->kind, event->data);
}

static const tw_component *const components[] = { NULL };
static const tw_component *const events[] = { &Chat_component, &Upload_component, NULL };
static const char *const settings[] = { "grace=60", "setup_lock=", "join_lock=", NULL };

TW_GAME(.name = "echo_game", .components = components, .server_events = events,
        .client_events = events, .settings = settings, .setup = setup, .join = join, .away = away,
        .leave = leave, .event = echo);
