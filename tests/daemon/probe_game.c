/* A game that logs what the daemon does with it, and misbehaves on request. */
#define _GNU_SOURCE
#include <tickwire/game.h>

#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* Shared by every session, as a real game's state never is. */
static atomic_uint worlds_made;
static atomic_bool released;

static const char *thread_name(void)
{
    return gettid() == getpid() ? "the main thread" : "a worker";
}

static void setup(tw_world *world)
{
    tw_session_configure(world, &(tw_session_options){ .tick_rate = 60 });
    if (++worlds_made > tw_setting_number(world, "worlds", 1, 100))
        tw_fail(world, "no more worlds");
}

static void start(tw_world *world)
{
    char line[100];
    snprintf(line, sizeof line, "drew %" PRIx64 " on %s", tw_random(world), thread_name());
    tw_log(world, line);
}

/* A player named "block" stops its session until one named "release" joins another. */
static void join(tw_world *world, tw_entity player)
{
    const char *name = tw_get(world, player, tw_player)->name;
    char line[200];
    snprintf(line, sizeof line, "hello %s on %s", name, thread_name());
    tw_log(world, line);

    if (strcmp(name, "release") == 0)
        released = true;
    while (strcmp(name, "block") == 0 && !released)
        usleep(1000);
}

static void leave(tw_world *world, tw_entity player)
{
    (void)player;
    tw_log(world, "farewell");
}

static const tw_component *const components[] = { NULL };
static const char *const settings[] = { "worlds=100", NULL };

TW_GAME(.name = "probe", .components = components, .settings = settings, .setup = setup,
        .start = start, .join = join, .leave = leave);
