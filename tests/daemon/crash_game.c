/* A game that crashes, in the place that its setting "in" names. */
#include <tickwire/game.h>

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const tw_component Row_component = { TW_TAG(Row) };
static pthread_t tick_thread;

static bool should_crash_in(tw_world *world, const char *place)
{
    return strcmp(tw_setting_text(world, "in"), place) == 0;
}

static void write_to_a_constant(void)
{
    volatile char *volatile constant = (char *)"constant";
    *constant = 0;
}

static uint32_t recurse(const volatile uint32_t *above)
{
    volatile uint32_t depth = *above + 1;
    return depth ? recurse(&depth) + depth : 0;
}

static void crash_on_tick(tw_chunk *chunk)
{
    tick_thread = pthread_self();
    if (should_crash_in(chunk->world, "system"))
        write_to_a_constant();
    if (should_crash_in(chunk->world, "recursion"))
        recurse(&(uint32_t){ 0 });
}

/* The tick's own thread waits here, so that the crash happens on a helper thread. */
static void crash_on_helper(tw_chunk *chunk)
{
    (void)chunk;
    while (pthread_equal(tick_thread, pthread_self()))
        sched_yield();
    write_to_a_constant();
}

static void setup(tw_world *world)
{
    if (should_crash_in(world, "setup"))
        abort();
    tw_system_add(world, crash_on_tick);
    tw_system_add(world, crash_on_helper, .terms = TW_TERMS(TW_HAS(Row)), .parallel = 1);
}

static void start(tw_world *world)
{
    for (int i = 0; i < 1000 && should_crash_in(world, "helper"); i++)
        tw_spawn(world, TW_WITH_TAG(Row));
}

static const tw_component *const components[] = { &Row_component, NULL };
static const char *const settings[] = { "in=system", NULL };

TW_GAME(.name = "crash", .components = components, .settings = settings, .setup = setup,
        .start = start);
