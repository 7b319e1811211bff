/* A game that echoes each chat line, and logs when a player is away or leaves. */
#include "echo_game.h"

#include <stdio.h>
#include <tickwire/game.h>

static void setup(tw_world *world)
{
    float grace_seconds = (float)tw_setting_number(world, "grace", 1, 3600);
    tw_session_configure(world, &(tw_session_options){ .grace_seconds = grace_seconds });
}

static void log_player(tw_world *world, tw_entity player, const char *status)
{
    char line[200];
    snprintf(line, sizeof line, "%s %s", tw_get(world, player, tw_player)->id, status);
    tw_log(world, line);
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
static const tw_component *const events[] = { &Chat_component, NULL };
static const char *const settings[] = { "grace=60", NULL };

TW_GAME(.name = "echo_game", .components = components, .server_events = events,
        .client_events = events, .settings = settings, .setup = setup, .away = away, .leave = leave,
        .event = echo);
