/* Tests of the rig's own controls. */
#include "tests/sim/rig.h"

#include <criterion/criterion.h>

static const tw_component Flag_component = { TW_TAG(Flag), .sync = TW_SYNC_ALL };
static const tw_component *const components[] = { &Flag_component, NULL };
static rig *host;

static void open_rig(void)
{
    error problem;
    host = rig_create(&(rig_options){ .game.components = components, .session.tick_rate = 20 },
                      &problem);
    cr_assert(host, "%s", problem.text);
}

static void close_rig(void)
{
    rig_destroy(host);
}

TestSuite(rig, .init = open_rig, .fini = close_rig);

static void count_frame(void *frames, tw_client *client)
{
    (void)client;
    ++*(int *)frames;
}

static uint64_t ticks_behind(rig_client *client)
{
    return tw_world_tick(rig_world(host)) - tw_client_get_status(rig_mirror(client))->tick;
}

Test(rig, a_client_keeps_its_frame_rate_while_the_server_is_paused)
{
    int frames = 0;
    rig_join(host,
             &(rig_client_options){ .frame_rate = 100, .frame = count_frame, .context = &frames });
    rig_run(host, 20);
    rig_pause_server(host, 2000000);
    rig_run(host, 20);
    cr_assert_eq(frames, 400);
    cr_assert_eq(tw_world_tick(rig_world(host)), 40);
}

/* An idle player gets few snapshots. */
static void run_with_changes(uint32_t ticks)
{
    for (uint32_t i = 0; i < ticks; i++) {
        tw_spawn(rig_world(host), TW_WITH_TAG(Flag));
        rig_step(host);
    }
}

Test(rig, delay_outages_and_stalls_hold_a_client_back)
{
    rig_client *client = rig_join(host, &(rig_client_options){ .link.delay_us = 120000 });
    cr_assert(rig_await_welcome(client));
    run_with_changes(10);
    cr_assert_eq(ticks_behind(client), 2);

    rig_set_outage(client, RIG_DOWN, true);
    run_with_changes(10);
    cr_assert_eq(ticks_behind(client), 10);
    rig_set_outage(client, RIG_DOWN, false);
    run_with_changes(10);

    rig_set_stalled(client, true);
    run_with_changes(10);
    cr_assert_eq(ticks_behind(client), 12);
    rig_set_stalled(client, false);
    run_with_changes(1);
    cr_assert_eq(ticks_behind(client), 2);
}

Test(rig, a_client_that_leaves_has_its_player_despawned)
{
    rig_client *client = rig_join(host, &(rig_client_options){ .client.name = "Ada" });
    cr_assert(rig_await_welcome(client));
    cr_assert_str_eq(tw_get(rig_world(host), rig_player(client), tw_player)->name, "Ada");
    rig_leave(client);
    rig_step(host);
    cr_assert_not(tw_alive(rig_world(host), rig_player(client)));
}
