#include "tests/play/latency_game.h"

#include "client_lib/core/client.h"
#include "protocol/codec/event_queue.h"

TestSuite(event, .fini = server_close);

static test_player *ann;

static void play(tw_session_options options, link_conditions link)
{
    server_open(options);
    ann = join_player((rig_client_options){ .link = link, .id = "ann" }, TW_INTERPOLATE);
    run_seconds(0.5);
}

static void assert_numbered_in_order(const Note *notes, uint32_t count, uint32_t expected)
{
    cr_assert_eq(count, expected, "%u of %u", count, expected);
    for (uint32_t i = 0; i < count; i++)
        if (notes[i].number != i)
            cr_assert_fail("number %u came in place %u", notes[i].number, i);
}

/* A program that sleeps, or that waits for its events before it quits, relies on these. */
Test(event, an_event_counts_as_waiting_and_makes_a_poll_due_at_once)
{
    play((tw_session_options){ 0 }, (link_conditions){ 0 });
    uint64_t idle_us = client_next_send_us(ann->client);
    cr_assert(tw_client_send(ann->client, Note, .number = 0));
    cr_assert_eq(status_of(ann)->events_waiting, 1);
    cr_assert_lt(client_next_send_us(ann->client), idle_us);
    run_seconds(0.5);
    cr_assert_eq(status_of(ann)->events_waiting, 0);
    cr_assert_geq(client_next_send_us(ann->client), idle_us);
}

Test(event, events_arrive_once_and_in_order_both_ways_across_lost_connections)
{
    play((tw_session_options){ 0 }, BAD_LINK);
    enum { COUNT = 2000 };
    for (uint32_t i = 0; i < COUNT; i++) {
        cr_assert(i % 2 ? tw_send(server.world, ann->player, Note, .number = i)
                        : tw_send_all(server.world, Note, .number = i));
        cr_assert(tw_client_send(ann->client, Note, .number = i), "%s",
                  tw_client_error(ann->client));
        uint32_t roll = tw_random_below(server.world, 80);
        if (roll == 0)
            rig_lose(ann->connection);
        if (roll == 1 || i + 1 == COUNT ||
            (roll < 8 && rig_state(ann->connection) == TW_RESUMING && i % 8 == 0))
            rig_resume(ann->connection);
        rig_step(server.rig);
    }
    run_seconds(5);
    cr_assert_gt(status_of(ann)->welcomes, 20);
    assert_numbered_in_order(ann->notes.items, ann->notes.count, COUNT);
    assert_numbered_in_order(server.notes.items, server.notes.count, COUNT);
}

Test(event, values_arrive_exactly_and_within_their_ranges)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    const Note valid = { UINT32_MAX, -5, 0.1F, { 0.6F, 0, 0, 0.8F }, "h\xc3\xa9llo" };
    const Note invalid = { 1, -100, NAN, { 0, 0, 0, 9 }, "ab\xff" };
    const Note clamped = { 1, -5, 0, { 0, 0, 0, 1 }, "ab" };
    for (int i = 0; i < 2; i++) {
        cr_assert(tw_event_send_all(server.world, &Note_component, i ? &invalid : &valid));
        cr_assert(tw_client_send_event(ann->client, &Note_component, i ? &invalid : &valid));
    }
    run_seconds(1);
    cr_assert(ann->notes.count == 2 && server.notes.count == 2);
    for (int i = 0; i < 2; i++) {
        cr_assert_arr_eq(&ann->notes.items[i], i ? &clamped : &valid, sizeof(Note));
        cr_assert_arr_eq(&server.notes.items[i], i ? &clamped : &valid, sizeof(Note));
    }
    cr_assert(strstr(rig_log(server.rig), "a field of the event Note"));
}

Test(event, an_unbound_event_uses_the_servers_description)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    cr_assert(tw_event_send_all(server.world, &Bell_component, NULL));
    run_seconds(1);
    cr_assert(ann->changes[TW_EVENT] == 1 && ann->notes.count == 0);

    const tw_component *described = tw_client_event_named(ann->client, "Note");
    Note data = { 0 };
    cr_assert(tw_field_set(described, &data, "number", &(tw_value){ TW_U64, .as.natural = 7 }));
    cr_assert(tw_client_send_event(ann->client, described, &data));
    run_seconds(1);
    cr_assert_eq(server.notes.items[0].number, 7);
}

Test(event, an_event_reaches_only_its_recipients)
{
    play((tw_session_options){ .view_radius = 50 }, CLEAN_LINK);
    test_player *bob = join_player((rig_client_options){ 0 }, 0);
    tw_set(server.world, bob->player, Position, 1000, 0);
    tw_entity old = tw_spawn(server.world, TW_WITH(Position, 1, 1));
    tw_entity hidden = tw_spawn(server.world, TW_WITH(Position, 1, 1));
    run_seconds(0.5);

    tw_send(server.world, ann->player, Note, .number = 0);
    tw_send_seen(server.world, tw_spawn(server.world, TW_WITH(Position, 2, 2)), Note, .number = 1);
    tw_send_seen(server.world, old, Note, .number = 2);
    tw_despawn(server.world, old);
    tw_send_seen(server.world, hidden, Note, .number = 99);
    tw_set(server.world, hidden, tw_visibility, .scope = TW_HIDDEN);
    tw_send_all(server.world, Note, .number = 3);
    run_seconds(1);
    assert_numbered_in_order(ann->notes.items, ann->notes.count, 4);
    cr_assert(bob->notes.count == 1 && bob->notes.items[0].number == 3);
}

Test(event, a_client_gets_a_burst_through_and_then_100_a_second)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    uint32_t sent = 0;
    for (int tick = 0; tick < 10 * TICK_RATE; tick++) {
        while (tw_client_send(ann->client, Note, .number = sent))
            sent++;
        rig_step(server.rig);
    }
    cr_assert_str_eq(tw_client_error(ann->client), "256 events are waiting for the server already");
    cr_assert(sent > 256 + 950 && sent <= 256 + 1000, "%u", sent);
    run_seconds(1);
    assert_numbered_in_order(server.notes.items, server.notes.count, sent);
}

static void inject_notes(uint32_t count, bool well_formed)
{
    static const uint8_t note[] = { 0x97, 0, 0, 1, 0, 0xca, 0, 0, 0, 0, 0x94, 0xca, 0, 0, 0, 0,
                                    0xca, 0, 0, 0, 0, 0xca, 0, 0, 0, 0, 0xca, 0,    0, 0, 0, 0xa0 };
    static const uint8_t truncated[] = { 0x92, 0, 0 };
    event_queue queue = { 0 };
    control_writer writer = { 0 };
    while (count--)
        cr_assert(event_queue_push(&queue, well_formed ? note : truncated,
                                   well_formed ? sizeof note : sizeof truncated));
    cr_assert(event_queue_write(&queue, &writer, SIZE_MAX));
    rig_inject(ann->connection, RIG_UP, MESSAGE_RELIABLE, writer.bytes.items, writer.bytes.count);
    control_writer_free(&writer);
    event_queue_free(&queue);
    run_seconds(1);
}

Test(event, a_client_that_ignores_the_limit_is_dropped)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    inject_notes(EVENT_CLIENT_WINDOW + 1, true);
    cr_assert_str_eq(tw_client_error(ann->client), "the client sent events too quickly");
    cr_assert_eq(server.notes.count, 0);
}

Test(event, a_client_that_sends_a_malformed_event_is_dropped)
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
        cr_assert(tw_event_send_all(server.world, &Note_component, &long_note));
}

static void move_randomly(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++)
        position[i].y = (float)tw_random_between(chunk->world, 0, 50);
}

static void move_all_randomly(void)
{
    tw_each(server.world, .run = move_randomly, .terms = TW_TERMS(TW_WRITE(Position)));
}

static void share_budget(size_t length, uint32_t allowance)
{
    enum { BUDGET = 8000, COUNT = 40 };
    play((tw_session_options){ .bytes_per_second = BUDGET }, CLEAN_LINK);
    for (int i = 0; i < 500; i++)
        tw_spawn(server.world, TW_WITH_TAG(Position));
    server.each_tick = move_all_randomly;
    send_long_notes(COUNT, length);
    for (int second = 0; ann->notes.count < COUNT; second++) {
        uint64_t bytes = status_of(ann)->bytes_received;
        uint32_t changes = ann->changes[TW_CHANGED] + ann->changes[TW_SPAWNED];
        run_seconds(1);
        cr_assert_leq(status_of(ann)->bytes_received - bytes, BUDGET + allowance);
        cr_assert(ann->changes[TW_CHANGED] + ann->changes[TW_SPAWNED] > changes + 20 &&
                  second < 15);
    }
    assert_numbered_in_order(ann->notes.items, ann->notes.count, COUNT);
}

Test(event, events_share_the_budget_with_snapshots)
{
    share_budget(200, 0);
}

Test(event, an_event_larger_than_the_burst_budget_is_still_sent)
{
    share_budget(999, 1000);
}

Test(event, a_client_that_is_a_mebibyte_behind_loses_its_connection)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    send_long_notes(1000, 999);
    run_seconds(6);
    cr_assert_eq(ann->notes.count, 1000);
    send_long_notes(1030, 999);
    run_seconds(1);
    cr_assert_str_eq(tw_client_error(ann->client),
                     "the client is more than 1 MiB of events behind");
}

Test(event, pending_events_arrive_before_the_session_ends)
{
    play((tw_session_options){ .bytes_per_second = 4000 }, BAD_LINK);
    send_long_notes(20, 999);
    cr_assert(tw_session_end(server.world, "red wins"));
    rig_step(server.rig);
    rig_pause_server(server.rig, 3000000);
    assert_numbered_in_order(ann->notes.items, ann->notes.count, 20);
    cr_assert_str_eq(tw_client_error(ann->client), "red wins");
}

static void broadcast_notes(void)
{
    for (uint32_t i = 0; i < server.notes.count; i++)
        tw_event_send_all(server.world, &Note_component, &server.notes.items[i]);
    server.notes.count = 0;
}

Test(event, a_client_at_the_rate_limit_does_not_overload_another)
{
    play((tw_session_options){ .bytes_per_second = 64000 }, BAD_LINK);
    test_player *bob = join_player((rig_client_options){ 0 }, 0);
    server.each_tick = broadcast_notes;
    Note long_note = { 0 };
    memset(long_note.text, 'x', sizeof long_note.text - 1);
    for (int tick = 0; tick < 30 * TICK_RATE; tick++) {
        while (tw_client_send_event(bob->client, &Note_component, &long_note))
            long_note.number++;
        rig_step(server.rig);
    }
    cr_assert_eq(rig_state(ann->connection), TW_CONNECTED, "%s", tw_client_error(ann->client));
    cr_assert(ann->notes.count > 450 && status_of(bob)->events_waiting > 250);
}

Test(event, pending_events_arrive_before_a_kick)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    test_player *bob = join_player((rig_client_options){ 0 }, 0);
    run_seconds(0.5);
    tw_send(server.world, ann->player, Note, .number = 0);
    tw_send(server.world, bob->player, Note, .number = 99);
    tw_send_all(server.world, Note, .number = 1);
    cr_assert(tw_kick(server.world, ann->player, "you lost"));
    run_seconds(1);
    cr_assert_str_eq(tw_client_error(ann->client), "you lost");
    assert_numbered_in_order(ann->notes.items, ann->notes.count, 2);
    cr_assert_eq(bob->notes.count, 2);
}

Test(event, misuse_gives_a_specific_error)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    cr_assert_not(tw_send_all(server.world, Position, 0));
    cr_assert_str_eq(tw_world_error(server.world),
                     "Position is not among the game's server_events");
    cr_assert_not(tw_send(server.world, 0, Note, .number = 0));
    cr_assert(strstr(tw_world_error(server.world), "not a player"));
    cr_assert_not(tw_client_send_event(ann->client, &Bell_component, NULL));
    cr_assert(strstr(tw_client_error(ann->client), "Bell is not an event that clients send"));
}
