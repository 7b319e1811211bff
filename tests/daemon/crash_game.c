/* A game that crashes, in the place that its setting "in" names. */
#include <tickwire/game.h>

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static const tw_component Row_component = { TW_TAG(Row) };
static pthread_t ticker;

static bool is_due(tw_world *world, const char *place)
{
    return strcmp(tw_setting_text(world, "in"), place) == 0;
}

static void write_to_a_constant(void)
{
    volatile char *volatile message = (char *)"constant";
    *message = 0;
}

static uint32_t descend(const volatile uint32_t *above)
{
    volatile uint32_t depth = *above + 1;
    return depth ? descend(&depth) + depth : 0;
}

static void stumble(tw_chunk *chunk)
{
    ticker = pthread_self();
    if (is_due(chunk->world, "system"))
        write_to_a_constant();
    if (is_due(chunk->world, "recursion"))
        descend(&(uint32_t){ 0 });
}

/* The tick's own thread waits, so that it is a helper that crashes. */
static void spread(tw_chunk *chunk)
{
    (void)chunk;
    while (pthread_equal(ticker, pthread_self()))
        sched_yield();
    write_to_a_constant();
}

static void setup(tw_world *world)
{
    if (is_due(world, "setup"))
        abort();
    tw_system_add(world, stumble);
    tw_system_add(world, spread, .terms = TW_TERMS(TW_HAS(Row)), .parallel = 1);
}

static void start(tw_world *world)
{
    for (int i = 0; i < 1000 && is_due(world, "helper"); i++)
        tw_spawn(world, TW_WITH_TAG(Row));
}

static const tw_component *const components[] = { &Row_component, NULL };
static const char *const settings[] = { "in=system", NULL };

TW_GAME(.name = "crash", .components = components, .settings = settings, .setup = setup,
        .start = start);
