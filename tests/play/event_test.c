#include "tests/play/yard.h"

#include "protocol/codec/event_queue.h"

TestSuite(event, .fini = yard_close);

static guest *ann;

static void play(tw_session_options options, link_conditions link)
{
    yard_open(options);
    ann = yard_join((rig_client_options){ .link = link, .id = "ann" }, TW_INTERPOLATE);
    yard_run(0.5);
}

static void assert_counted(const Note *notes, uint32_t count, uint32_t expected)
{
    cr_assert_eq(count, expected, "%u of %u", count, expected);
    for (uint32_t i = 0; i < count; i++)
        if (notes[i].number != i)
            cr_assert_fail("number %u came in place %u", notes[i].number, i);
}

Test(event, they_arrive_once_and_in_order_both_ways_across_lost_connections)
{
    play((tw_session_options){ 0 }, BAD_LINK);
    enum { COUNT = 2000 };
    for (uint32_t i = 0; i < COUNT; i++) {
        cr_assert(i % 2 ? tw_send(yard.world, ann->player, Note, .number = i)
                        : tw_send_all(yard.world, Note, .number = i));
        cr_assert(tw_client_send(ann->client, Note, .number = i), "%s",
                  tw_client_error(ann->client));
        uint32_t luck = tw_random_below(yard.world, 80);
        if (luck == 0)
            rig_lose(ann->line);
        if (luck == 1 || i + 1 == COUNT ||
            (luck < 8 && rig_state(ann->line) == TW_RESUMING && i % 8 == 0))
            rig_resume(ann->line);
        rig_step(yard.host);
    }
    yard_run(5);
    cr_assert_gt(status_of(ann)->welcomes, 20);
    assert_counted(ann->notes.items, ann->notes.count, COUNT);
    assert_counted(yard.notes.items, yard.notes.count, COUNT);
}

Test(event, values_arrive_exactly_and_within_their_ranges)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    const Note sound = { UINT32_MAX, -5, 0.1F, { 0.6F, 0, 0, 0.8F }, "h\xc3\xa9llo" };
    const Note unsound = { 1, -100, NAN, { 0, 0, 0, 9 }, "ab\xff" };
    const Note mended = { 1, -5, 0, { 0, 0, 0, 1 }, "ab" };
    for (int i = 0; i < 2; i++) {
        cr_assert(tw_event_send_all(yard.world, &Note_component, i ? &unsound : &sound));
        cr_assert(tw_client_send_event(ann->client, &Note_component, i ? &unsound : &sound));
    }
    yard_run(1);
    cr_assert(ann->notes.count == 2 && yard.notes.count == 2);
    for (int i = 0; i < 2; i++) {
        cr_assert_arr_eq(&ann->notes.items[i], i ? &mended : &sound, sizeof(Note));
        cr_assert_arr_eq(&yard.notes.items[i], i ? &mended : &sound, sizeof(Note));
    }
    cr_assert(strstr(rig_log(yard.host), "a field of the event Note"));
}

Test(event, one_that_the_client_has_not_bound_comes_as_the_server_describes_it)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    cr_assert(tw_event_send_all(yard.world, &Bell_component, NULL));
    yard_run(1);
    cr_assert(ann->changes[TW_EVENT] == 1 && ann->notes.count == 0);

    const tw_component *described = tw_client_event_named(ann->client, "Note");
    Note data = { 0 };
    cr_assert(tw_field_set(described, &data, "number", &(tw_value){ TW_U64, .as.natural = 7 }));
    cr_assert(tw_client_send_event(ann->client, described, &data));
    yard_run(1);
    cr_assert_eq(yard.notes.items[0].number, 7);
}

Test(event, each_reaches_only_those_that_it_is_for)
{
    play((tw_session_options){ .view_radius = 50 }, CLEAN_LINK);
    guest *bob = yard_join((rig_client_options){ 0 }, 0);
    tw_set(yard.world, bob->player, Position, 1000, 0);
    tw_entity old = tw_spawn(yard.world, TW_WITH(Position, 1, 1));
    tw_entity hidden = tw_spawn(yard.world, TW_WITH(Position, 1, 1));
    yard_run(0.5);

    tw_send(yard.world, ann->player, Note, .number = 0);
    tw_send_seen(yard.world, tw_spawn(yard.world, TW_WITH(Position, 2, 2)), Note, .number = 1);
    tw_send_seen(yard.world, old, Note, .number = 2);
    tw_despawn(yard.world, old);
    tw_send_seen(yard.world, hidden, Note, .number = 99);
    tw_set(yard.world, hidden, tw_visibility, .scope = TW_HIDDEN);
    tw_send_all(yard.world, Note, .number = 3);
    yard_run(1);
    assert_counted(ann->notes.items, ann->notes.count, 4);
    cr_assert(bob->notes.count == 1 && bob->notes.items[0].number == 3);
}

Test(event, a_client_gets_a_burst_through_and_then_100_a_second)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    uint32_t sent = 0;
    for (int tick = 0; tick < 10 * YARD_RATE; tick++) {
        while (tw_client_send(ann->client, Note, .number = sent))
            sent++;
        rig_step(yard.host);
    }
    cr_assert_str_eq(tw_client_error(ann->client), "256 events are waiting for the server already");
    cr_assert(sent > 256 + 950 && sent <= 256 + 1000, "%u", sent);
    yard_run(1);
    assert_counted(yard.notes.items, yard.notes.count, sent);
}

static void inject_notes(uint32_t count, bool whole)
{
    static const uint8_t note[] = { 0x97, 0, 0, 1, 0, 0xca, 0, 0, 0, 0, 0x94, 0xca, 0, 0, 0, 0,
                                    0xca, 0, 0, 0, 0, 0xca, 0, 0, 0, 0, 0xca, 0,    0, 0, 0, 0xa0 };
    static const uint8_t stump[] = { 0x92, 0, 0 };
    event_queue queue = { 0 };
    control_writer writer = { 0 };
    while (count--)
        cr_assert(
            event_queue_push(&queue, whole ? note : stump, whole ? sizeof note : sizeof stump));
    cr_assert(event_queue_write(&queue, &writer, SIZE_MAX));
    rig_inject(ann->line, RIG_UP, MESSAGE_RELIABLE, writer.bytes.items, writer.bytes.count);
    control_writer_free(&writer);
    event_queue_free(&queue);
    yard_run(1);
}

Test(event, a_client_that_ignores_the_limit_is_dropped)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    inject_notes(EVENT_CLIENT_WINDOW + 1, true);
    cr_assert_str_eq(tw_client_error(ann->client), "the client sent events too quickly");
    cr_assert_eq(yard.notes.count, 0);
}

Test(event, a_client_that_sends_a_malformed_one_is_dropped)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    inject_notes(1, false);
    cr_assert_str_eq(tw_client_error(ann->client), "the client sent a malformed control message");
}

static void send_long_notes(uint32_t count, size_t length)
{
    Note long_note = { 0 };
    memset(long_note.text, 'x', length);
    for (; long_note.number < count; long_note.number++)
        cr_assert(tw_event_send_all(yard.world, &Note_component, &long_note));
}

static void jostle(tw_chunk *chunk)
{
    Position *place = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++)
        place[i].y = (float)tw_random_between(chunk->world, 0, 50);
}

static void jostle_all(void)
{
    tw_each(yard.world, .run = jostle, .terms = TW_TERMS(TW_WRITE(Position)));
}

static void share_budget(size_t length, uint32_t allowance)
{
    enum { BUDGET = 8000, COUNT = 40 };
    play((tw_session_options){ .bytes_per_second = BUDGET }, CLEAN_LINK);
    for (int i = 0; i < 500; i++)
        tw_spawn(yard.world, TW_WITH_TAG(Position));
    yard.each_tick = jostle_all;
    send_long_notes(COUNT, length);
    for (int second = 0; ann->notes.count < COUNT; second++) {
        uint64_t bytes = status_of(ann)->bytes_received;
        uint32_t changes = ann->changes[TW_CHANGED] + ann->changes[TW_SPAWNED];
        yard_run(1);
        cr_assert_leq(status_of(ann)->bytes_received - bytes, BUDGET + allowance);
        cr_assert(ann->changes[TW_CHANGED] + ann->changes[TW_SPAWNED] > changes + 20 &&
                  second < 15);
    }
    assert_counted(ann->notes.items, ann->notes.count, COUNT);
}

Test(event, they_share_the_budget_with_snapshots)
{
    share_budget(200, 0);
}

Test(event, one_larger_than_the_budget_can_save_up_for_still_goes)
{
    share_budget(999, 1000);
}

Test(event, a_client_that_is_a_mebibyte_behind_loses_its_connection)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    send_long_notes(1000, 999);
    yard_run(6);
    cr_assert_eq(ann->notes.count, 1000);
    send_long_notes(1030, 999);
    yard_run(1);
    cr_assert_str_eq(tw_client_error(ann->client),
                     "the client is more than 1 MiB of events behind");
}

Test(event, the_last_ones_arrive_before_the_session_ends)
{
    play((tw_session_options){ .bytes_per_second = 4000 }, BAD_LINK);
    send_long_notes(20, 999);
    cr_assert(tw_session_end(yard.world, "red wins"));
    rig_step(yard.host);
    rig_pause_server(yard.host, 3000000);
    assert_counted(ann->notes.items, ann->notes.count, 20);
    cr_assert_str_eq(tw_client_error(ann->client), "red wins");
}

static void pass_on_notes(void)
{
    for (uint32_t i = 0; i < yard.notes.count; i++)
        tw_event_send_all(yard.world, &Note_component, &yard.notes.items[i]);
    yard.notes.count = 0;
}

Test(event, one_who_sends_all_they_may_does_not_bury_another)
{
    play((tw_session_options){ .bytes_per_second = 64000 }, BAD_LINK);
    guest *bob = yard_join((rig_client_options){ 0 }, 0);
    yard.each_tick = pass_on_notes;
    Note long_note = { 0 };
    memset(long_note.text, 'x', sizeof long_note.text - 1);
    for (int tick = 0; tick < 30 * YARD_RATE; tick++) {
        while (tw_client_send_event(bob->client, &Note_component, &long_note))
            long_note.number++;
        rig_step(yard.host);
    }
    cr_assert_eq(rig_state(ann->line), TW_CONNECTED, "%s", tw_client_error(ann->client));
    cr_assert(ann->notes.count > 450 && status_of(bob)->events_waiting > 250);
}

Test(event, the_last_ones_arrive_before_a_kick)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    guest *bob = yard_join((rig_client_options){ 0 }, 0);
    yard_run(0.5);
    tw_send(yard.world, ann->player, Note, .number = 0);
    tw_send(yard.world, bob->player, Note, .number = 99);
    tw_send_all(yard.world, Note, .number = 1);
    cr_assert(tw_kick(yard.world, ann->player, "you lost"));
    yard_run(1);
    cr_assert_str_eq(tw_client_error(ann->client), "you lost");
    assert_counted(ann->notes.items, ann->notes.count, 2);
    cr_assert_eq(bob->notes.count, 2);
}

Test(event, misuse_is_named)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    cr_assert_not(tw_send_all(yard.world, Position, 0));
    cr_assert_str_eq(tw_world_error(yard.world), "Position is not among the game's server_events");
    cr_assert_not(tw_send(yard.world, 0, Note, .number = 0));
    cr_assert(strstr(tw_world_error(yard.world), "not a player"));
    cr_assert_not(tw_client_send_event(ann->client, &Bell_component, NULL));
    cr_assert(strstr(tw_client_error(ann->client), "Bell is not an event that clients send"));
}
