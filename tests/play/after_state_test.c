#include "tests/play/message_game.h"

TestSuite(after_state, .fini = messages_close);

static const link_conditions LOSSY = { .delay_us = 50000, .jitter_us = 10000, .loss = 0.1 };

/* Returns how many of the events came before the entity that they name. */
static uint32_t count_early(const tw_component *kind, uint32_t mode)
{
    enum { COUNT = 200 };
    messages_open((tw_session_options){ 0 }, 1);
    message_player *ann = messages_join((rig_client_options){ .link = LOSSY }, mode);
    for (int i = 0; i < COUNT; i++) {
        Birth born = { tw_spawn(server.world, TW_WITH_TAG(Position)) };
        tw_event_send_all(server.world, kind, &born);
        rig_run(server.rig, 5);
    }
    run_seconds(1);
    cr_assert_eq(ann->kept.count, COUNT);
    uint32_t early = 0;
    uint64_t ticks_late = 0;
    for (const kept_change *each = ann->kept.items; each < ann->kept.items + COUNT; each++) {
        early += !each->has_subject;
        ticks_late += each->at_tick - each->change.tick;
    }
    cr_assert_lt(ticks_late, 8 * COUNT);
    messages_close();
    return early;
}

Test(after_state, no_event_comes_before_its_state_though_plain_ones_do)
{
    for (uint32_t mode = 0; mode <= TW_INTERPOLATE; mode++) {
        cr_assert_gt(count_early(&Rumour_component, mode), 5);
        cr_assert_eq(count_early(&Birth_component, mode), 0);
    }
}

Test(after_state, an_idle_client_is_sent_a_snapshot_for_it)
{
    messages_open((tw_session_options){ 0 }, 1);
    message_player *ann = messages_join((rig_client_options){ 0 }, 0);
    for (uint32_t i = 1; i <= 5; i++) {
        rig_run(server.rig, 2 * TICK_RATE + i);
        tw_send_all(server.world, Birth, ann->player);
        rig_run(server.rig, 3);
        cr_assert_eq(ann->kept.count, i);
    }
}

Test(after_state, one_sent_while_away_waits_for_the_new_mirror_and_keeps_its_place)
{
    messages_open((tw_session_options){ .bytes_per_second = 8000 }, 1);
    message_player *ann = messages_join((rig_client_options){ .id = "ann" }, 0);
    rig_lose(ann->connection);
    tw_entity last = 0;
    for (int i = 0; i < 500; i++)
        last = tw_spawn(server.world, TW_WITH(Position, .x = (float)i));
    tw_send_all(server.world, Birth, last);
    tw_send_all(server.world, Note, .number = 7);
    rig_resume(ann->connection);
    run_seconds(2);
    cr_assert(ann->kept.count == 2 && ann->kept.items[0].has_subject);
    cr_assert_eq(ann->kept.items[1].number, 7);
}

Test(after_state, one_that_ends_a_long_outage_still_waits)
{
    messages_open((tw_session_options){ .bytes_per_second = 8000 }, 1);
    message_player *ann = messages_join((rig_client_options){ 0 }, 0);
    rig_set_outage(ann->connection, RIG_DOWN, true);
    run_seconds(3);
    tw_entity last = 0;
    for (int i = 0; i < 300; i++)
        last = tw_spawn(server.world, TW_WITH(Position, .x = (float)i));
    tw_send_all(server.world, Birth, last);
    rig_run(server.rig, 2);
    rig_set_outage(ann->connection, RIG_DOWN, false);
    run_seconds(3);
    cr_assert(ann->kept.count == 1 && ann->kept.items[0].has_subject);
}

Test(after_state, it_waits_two_seconds_at_most_for_a_mirror_that_stays_incomplete)
{
    messages_open((tw_session_options){ .bytes_per_second = 2000 }, 1);
    message_player *ann = messages_join((rig_client_options){ 0 }, 0);
    run_seconds(1); /* to repay the welcome */
    for (int i = 0; i < 2000; i++)
        tw_spawn(server.world, TW_WITH(Position, .x = (float)i));
    tw_send_all(server.world, Birth, ann->player);
    run_seconds(1.9);
    cr_assert_eq(ann->kept.count, 0);
    run_seconds(0.4);
    cr_assert(ann->kept.count == 1 && !tw_client_get_status(ann->client)->complete);
}
