/* The C library that games/mixed.lua builds on. */
#include <tickwire/game.h>

typedef struct Counter {
    uint8_t step;
    double hidden; /* not described, so a script must skip it */
    uint32_t total;
} Counter;

static const tw_field fields[] = { { TW_FIELD(Counter, total) }, { TW_FIELD(Counter, step) } };
static const tw_component Counter_component = { TW_COMPONENT(Counter, fields) };

static void count(tw_chunk *chunk)
{
    Counter *counters = tw_write(chunk, Counter);
    for (uint32_t i = 0; i < chunk->count; i++)
        counters[i].total += counters[i].step + (uint32_t)counters[i].hidden;
}

static void setup(tw_world *world)
{
    tw_system_add(world, count, .terms = TW_TERMS(TW_WRITE(Counter)));
}

static void start(tw_world *world)
{
    for (int i = 0; i < 2; i++)
        tw_spawn(world, TW_WITH(Counter, .hidden = tw_setting_number(world, "hidden", 0, 100)));
}

static const tw_component *const components[] = { &Counter_component, NULL };
static const char *const settings[] = { "hidden=100", NULL };

TW_GAME(.name = "counter_library", .components = components, .settings = settings, .setup = setup,
        .start = start);
