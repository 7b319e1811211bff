/* Timers, against a plain list of what is due when. */
#include "tests/play/latency_game.h"

#include "common/base/random.h"
#include "server/session/state.h"

#include <math.h>

TestSuite(timer, .fini = server_close);

enum { MAX_TIMERS = 4000 };

static struct {
    tw_entity entity;
    uint64_t due_tick; /* zero once it has run or was cancelled */
} model[MAX_TIMERS];
static uint32_t started, fired, last_fired;
static uint64_t last_tick;

static void on_timer(tw_world *world, tw_entity timer)
{
    uint32_t number = (uint32_t)tw_get(world, timer, Position)->x;
    uint64_t tick = tw_world_tick(world) + 1;
    cr_assert_eq(model[number].due_tick, tick, "timer %u", number);
    cr_assert(tick > last_tick || number > last_fired, "timer %u is out of order", number);
    model[number].due_tick = 0;
    last_tick = tick;
    last_fired = number;
    fired++;
}

static rig_options options_at(uint32_t tick_rate)
{
    rig_options options = { latency_game, .session.tick_rate = tick_rate };
    options.game.timer = on_timer;
    return options;
}

static void open_at(uint32_t tick_rate)
{
    error problem;
    rig_options options = options_at(tick_rate);
    server.rig = rig_create(&options, &problem);
    cr_assert(server.rig, "%s", problem.text);
    server.world = rig_world(server.rig);
}

static void reload_at(uint32_t tick_rate)
{
    error problem;
    rig_options options = options_at(tick_rate);
    cr_assert(rig_reload(server.rig, &options, carry_over, &problem), "%s", problem.text);
    server.world = rig_world(server.rig);
}

static tw_entity start(double seconds, uint64_t ticks)
{
    tw_entity timer = tw_timer_start(server.world, seconds);
    tw_set(server.world, timer, Position, .x = (float)started);
    model[started].entity = timer;
    model[started++].due_tick = tw_world_tick(server.world) + 1 + ticks;
    return timer;
}

Test(timer, each_runs_once_on_its_tick_and_in_order_across_reloads)
{
    uint64_t random = 1;
    uint32_t cancelled = 0;
    open_at(30);
    while (started < MAX_TIMERS) {
        uint32_t ticks = 1 + random_below(&random, 60);
        start(ticks / 30.0, ticks);
        uint32_t victim = random_below(&random, started);
        if (model[victim].due_tick) {
            tw_despawn(server.world, model[victim].entity);
            model[victim].due_tick = 0;
            cancelled++;
        }
        if (random_below(&random, 10) == 0)
            rig_step(server.rig);
        if (random_below(&random, 500) == 0)
            reload_at(30);
    }
    rig_run(server.rig, 62);
    cr_assert(cancelled && fired == started - cancelled);
    cr_assert_eq(tw_count(server.world, Position), 0);
}

Test(timer, the_time_left_is_kept_when_the_tick_rate_changes)
{
    open_at(30);
    tw_entity timer = start(3, 0);
    rig_run(server.rig, 30);
    cr_assert_eq(tw_timer_remaining(server.world, timer), 2);
    reload_at(10);
    cr_assert_eq(tw_timer_remaining(server.world, timer), 2);
    model[0].due_tick = 31 + 20;
    rig_run(server.rig, 21);
    cr_assert(fired == 1 && tw_timer_remaining(server.world, timer) == 0);
}

Test(timer, any_number_of_seconds_works)
{
    open_at(30);
    start(0, 1);
    start(-INFINITY, 1);
    start(0.034, 2);
    tw_entity never = start(INFINITY, 0);
    rig_run(server.rig, 5);
    cr_assert(fired == 3 && tw_timer_remaining(server.world, never) > 1e9);
    cr_assert_not(tw_timer_start(server.world, NAN));
    cr_assert(strstr(tw_world_error(server.world), "not a number"));
}

Test(timer, cancelled_ones_do_not_pile_up)
{
    open_at(30);
    for (int i = 0; i < 1000; i++) {
        tw_despawn(server.world, tw_timer_start(server.world, 1000));
        rig_step(server.rig);
    }
    cr_assert_lt(rig_session(server.rig)->timers.count, 100);
}

Test(timer, a_game_without_the_callbacks_has_neither_component)
{
    server_open((tw_session_options){ 0 });
    cr_assert_not(tw_timer_start(server.world, 1));
    cr_assert(strstr(tw_world_error(server.world), "needs a game that has a `timer` callback"));
    tw_entity call = tw_http(server.world, .url = "http://127.0.0.1/");
    cr_assert(call && !tw_alive(server.world, call));
    cr_assert(!tw_component_find(server.world, "tw_timer") &&
              !tw_component_find(server.world, "tw_call"));
}
