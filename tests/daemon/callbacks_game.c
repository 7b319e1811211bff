/* A game that appends its departures and stops to the file "calls". It crashes in the place that
 * the setting "crash" names, and waits in the one that "jam" names while the file "jam" exists. */
#include <tickwire/game.h>

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const tw_component Mark_component = { TW_TAG(Mark) };
static const tw_component Ping_component = { TW_TAG(Ping) };

/* Read in `setup`, since a parallel system cannot ask for a setting. */
static _Atomic bool crash_in_parallel;

static bool is_set(tw_world *world, const char *key, const char *value)
{
    return strcmp(tw_setting_text(world, key), value) == 0;
}

static void visit(tw_world *world, const char *place)
{
    if (tw_session_is_dry_run(world))
        return;
    if (is_set(world, "crash", place))
        abort();
    while (is_set(world, "jam", place) && access("jam", F_OK) == 0)
        poll(NULL, 0, 1);
}

static void record(tw_world *world, const char *what, const char *why)
{
    FILE *file = fopen("calls", "a");
    if (!file)
        abort();
    fprintf(file, "%s%s: %s %s\n", tw_session_is_dry_run(world) ? "dry " : "",
            tw_session_name(world), what, why);
    fclose(file);
}

static void first_parallel(tw_chunk *chunk)
{
    if (crash_in_parallel && !tw_session_is_dry_run(chunk->world))
        abort();
}

static void second_parallel(tw_chunk *chunk)
{
    (void)chunk;
}

static void on_mark(const tw_notice *notice)
{
    visit(notice->world, "observer");
}

static void setup(tw_world *world)
{
    visit(world, "setup");
    crash_in_parallel = is_set(world, "crash", "parallel");
    tw_system_add(world, first_parallel, .terms = TW_TERMS(TW_HAS(tw_player)), .parallel = 1);
    tw_system_add(world, second_parallel, .terms = TW_TERMS(TW_HAS(tw_player)), .parallel = 1);
    tw_observe(world, .component = &Mark_component, .on_add = on_mark);
}

static void start(tw_world *world)
{
    visit(world, "start");
    if (strcmp(tw_session_name(world), "faulty") == 0)
        tw_fail(world, "it cannot start");
}

static void restore(tw_world *world)
{
    visit(world, "restore");
}

static void stop(tw_world *world)
{
    static const char *const reasons[] = { "none",      "dry_run", "reload", "shutdown",
                                           "suspended", "ended",   "failed" };
    visit(world, "stop");
    record(world, "stop", reasons[tw_session_stop_reason(world)]);
}

static const char *admit(tw_world *world, const tw_player *who)
{
    (void)who;
    visit(world, "admit");
    return NULL;
}

static void join(tw_world *world, tw_entity player)
{
    visit(world, "join");
    tw_add(world, player, Mark);
    /* A ticket's id can hold what a guest's cannot. */
    tw_player *who = tw_get_mut(world, player, tw_player);
    if (strcmp(who->name, "odd") == 0)
        strcpy(who->id, "\"\\\n\x1b\xff\xc3\xa9");
}

static void away(tw_world *world, tw_entity player)
{
    (void)player;
    visit(world, "away");
}

static void back(tw_world *world, tw_entity player)
{
    (void)player;
    visit(world, "back");
}

static void leave(tw_world *world, tw_entity player)
{
    (void)player;
    visit(world, "leave");
}

static void depart(tw_world *world, tw_entity player, enum tw_depart_cause cause)
{
    static const char *const causes[] = { "quit",  "kicked", "timed_out", "replaced", "despawned",
                                          "ended", "failed", "shutdown",  "offline" };
    visit(world, "depart");
    record(world, tw_get(world, player, tw_player)->name, causes[cause]);
}

static void event(tw_world *world, const tw_event *received)
{
    (void)received;
    visit(world, "event");
}

TW_GAME(.name = "callbacks", .components = TW_COMPONENTS(&Mark_component),
        .client_events = TW_COMPONENTS(&Ping_component), .settings = TW_SETTINGS("crash=", "jam="),
        .setup = setup, .start = start, .restore = restore, .stop = stop, .admit = admit,
        .join = join, .away = away, .back = back, .leave = leave, .event = event, .depart = depart);
