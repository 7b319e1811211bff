/* A game that loops, crashes or exits where it is told to. A test makes a new build of it by
 * writing an order, such as "loop in tick", over the marker in its file. A player's name is an
 * order too. */
#define _GNU_SOURCE
#include "../daemon/ledger.h" /* for the component that the fixture's players ask for */

#include <tickwire/game.h>

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const volatile char built_in_order[32] = "ORDER_MARKER";

/* It is saved, so its session crashes some ticks after every restore. */
static const tw_component Doomed_component = { TW_TAG(Doomed) };
static const tw_component Looping_component = { TW_TAG(Looping) };

static _Noreturn void loop_for_ever(void)
{
    for (;;)
        usleep(1000);
}

static bool is_built_to(const char *action, const char *place)
{
    char order[sizeof built_in_order], wanted[sizeof built_in_order];
    for (size_t i = 0; i < sizeof order; i++)
        order[i] = built_in_order[i];
    snprintf(wanted, sizeof wanted, "%s in %s", action, place);
    return strcmp(order, wanted) == 0;
}

static void obey(const char *place)
{
    if (is_built_to("loop", place))
        loop_for_ever();
    if (is_built_to("crash", place))
        abort();
    if (is_built_to("exit", place))
        exit(3);
    if (is_built_to("vanish", place))
        _Exit(3);
    if (is_built_to("hide", place)) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        loop_for_ever();
    }
}

__attribute__((constructor)) static void on_load(void)
{
    obey("load");
}

__attribute__((destructor)) static void on_unload(void)
{
    obey("unload");
}

static void misbehave(tw_chunk *chunk)
{
    obey("tick");
    if (tw_count(chunk->world, Doomed) && tw_world_tick(chunk->world) % 64 == 63 &&
        access("armed", F_OK) == 0 && !is_built_to("fixed", "all"))
        abort();
}

static void spin(tw_chunk *chunk)
{
    (void)chunk;
    loop_for_ever();
}

static void setup(tw_world *world)
{
    tw_system_add(world, misbehave);
    tw_system_add(world, spin, .terms = TW_TERMS(TW_HAS(Looping)), .parallel = 1);
}

static void start(tw_world *world)
{
    obey("start");
    Dl_info library;
    char line[4200];
    dladdr(&Doomed_component, &library);
    snprintf(line, sizeof line, "drew %u from %s", tw_random_below(world, UINT32_MAX),
             library.dli_fname);
    tw_log(world, line);
}

static void restore(tw_world *world)
{
    obey("restore");
    if (!tw_session_is_dry_run(world))
        obey(tw_session_name(world));
}

static void stop(tw_world *world)
{
    (void)world;
    obey("stop");
}

static void join(tw_world *world, tw_entity player)
{
    tw_set(world, player, Purse, .coins = 1);
    const char *order = tw_get(world, player, tw_player)->name;
    for (int i = 0; i < 5000 && strcmp(order, "loop") == 0; i++)
        tw_spawn(world, TW_WITH_TAG(Looping));
    if (strcmp(order, "doom") == 0)
        tw_spawn(world, TW_WITH_TAG(Doomed));
    if (strcmp(order, "crash") == 0)
        abort();
    if (strcmp(order, "exit") == 0)
        exit(3);
}

TW_GAME(.name = "faulty",
        .components = TW_COMPONENTS(&Purse_component, &Doomed_component, &Looping_component),
        .setup = setup, .start = start, .restore = restore, .stop = stop, .join = join);
