#include "tests/play/message_game.h"

#include "common/base/random.h"
#include "protocol/codec/payload.h"
#include "protocol/wire/wire.h"
#include "server/session/state.h"

TestSuite(payload, .fini = messages_close);

enum { MIB = 1 << 20, BUDGET = 256000 };

static message_player *ann;
static uint8_t bytes[TW_MAX_PAYLOAD + 1];

static void play(tw_session_options options, link_conditions link)
{
    messages_open(options, 1);
    ann = messages_join((rig_client_options){ .link = link, .id = "ann" }, 0);
}

/* Returns the hash of the bytes, which differ from call to call. */
static uint64_t send_random(const char *name, size_t size)
{
    static uint64_t random = 1;
    for (size_t i = 0; i < size; i += 61)
        bytes[i] = (uint8_t)random_below(&random, 256);
    cr_assert(tw_payload_send(server.world, ann->player, name, bytes, size), "%s",
              tw_world_error(server.world));
    return random_hash(0, bytes, size);
}

/* Returns the seconds that it took. */
static double await_payloads(uint32_t count)
{
    uint32_t ticks = 0;
    for (; count_kept(ann, TW_PAYLOAD) < count; ticks++, rig_step(server.rig))
        cr_assert_lt(ticks, 120 * TICK_RATE, "%s", tw_client_error(ann->client));
    return (double)ticks / TICK_RATE;
}

static uint64_t bytes_received(void)
{
    return tw_client_get_status(ann->client)->bytes_received;
}

Test(payload, the_largest_arrives_whole_with_progress_at_nearly_the_budget)
{
    play((tw_session_options){ .bytes_per_second = 4 * MIB }, BAD_LINK);
    uint64_t hash = send_random("map", TW_MAX_PAYLOAD);
    double seconds = await_payloads(1);
    const kept_change *whole = nth_kept(ann, TW_PAYLOAD, 0);
    cr_assert(whole->hash == hash && whole->number == TW_MAX_PAYLOAD);
    cr_assert_str_eq(whole->text, "map");
    cr_assert(seconds > 4 && seconds < 7, "%g", seconds);
    cr_assert_lt((double)bytes_received(), 1.05 * TW_MAX_PAYLOAD, "only lost chunks go again");
    cr_assert(count_kept(ann, TW_PROGRESS) > 100 && ann->kept.items[0].number == 0);
    for (uint32_t i = 1; i < ann->kept.count; i++)
        cr_assert_gt(ann->kept.items[i].number, ann->kept.items[i - 1].number);
}

static void move_randomly(tw_chunk *chunk)
{
    Position *position = tw_write(chunk, Position);
    for (uint32_t i = 0; i < chunk->count; i++)
        position[i].y = (float)tw_random_between(chunk->world, 0, 50);
}

static void stir(void)
{
    tw_each(server.world, .run = move_randomly, .terms = TW_TERMS(TW_WRITE(Position)));
    tw_send_all(server.world, Note, .number = 0);
}

static void fill_world(int count)
{
    while (count--)
        tw_spawn(server.world, TW_WITH_TAG(Position));
    server.each_tick = stir;
    run_seconds(2);
}

Test(payload, snapshots_and_events_come_as_soon_as_without_it_and_the_budget_holds)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    fill_world(800);
    uint64_t usual_delay = ann->kept.items[ann->kept.count - 1].at_tick -
                           ann->kept.items[ann->kept.count - 1].change.tick;
    ann->kept.count = 0;
    send_random("map", MIB);
    for (int second = 0; !count_kept(ann, TW_PAYLOAD); second++) {
        uint64_t before = bytes_received();
        for (int tick = 0; tick < TICK_RATE; tick++, rig_step(server.rig))
            cr_assert(tw_client_get_status(ann->client)->complete);
        cr_assert(bytes_received() - before <= BUDGET && second < 12);
    }
    for (uint32_t i = 0; i < count_kept(ann, TW_EVENT); i++)
        cr_assert_eq(nth_kept(ann, TW_EVENT, i)->at_tick - nth_kept(ann, TW_EVENT, i)->change.tick,
                     usual_delay);
}

Test(payload, it_gets_a_quarter_of_a_budget_that_snapshots_would_fill)
{
    play((tw_session_options){ .bytes_per_second = 8000 }, CLEAN_LINK);
    fill_world(500);
    uint64_t before = bytes_received();
    send_random("map", 20000);
    double seconds = await_payloads(1);
    cr_assert(seconds > 8 && seconds < 13, "%g", seconds);
    cr_assert_leq((double)(bytes_received() - before), 8000 * seconds);
}

/* A link of 100 kB/s, behind a queue that drops what does not fit. */
enum { LINK_RATE = 100000 };
static double queue_seconds, busy_until, sent_bytes;

static bool pass_bottleneck(void *context, rig_direction direction, const message *packet)
{
    (void)context;
    double now = (double)packet->time_us / 1e6;
    if (direction == RIG_UP || !ann)
        return true;
    sent_bytes += (double)packet->size;
    busy_until = fmax(busy_until, now);
    if (packet->kind == MESSAGE_UNRELIABLE && busy_until - now > queue_seconds)
        return false;
    busy_until += (double)packet->size / LINK_RATE;
    rig_set_link(ann->connection, RIG_DOWN,
                 &(link_conditions){ .delay_us = 30000 + (uint32_t)((busy_until - now) * 1e6) });
    return true;
}

Test(payload, it_slows_down_to_a_link_that_carries_less_than_the_budget)
{
    for (int is_long = 0; is_long < 2; is_long++, messages_close()) {
        messages_open((tw_session_options){ 0 }, 1);
        queue_seconds = is_long ? 1 : 0.05;
        busy_until = sent_bytes = 0;
        ann = NULL;
        ann = messages_join((rig_client_options){ .link.delay_us = 30000, .tap = pass_bottleneck },
                            0);
        send_random("map", 3 * MIB);
        double seconds = await_payloads(1);
        cr_assert_lt(seconds, 1.4 * 3 * MIB / LINK_RATE);
        cr_assert_lt(sent_bytes, 1.25 * 3 * MIB);
    }
}

static void disturb(void)
{
    uint32_t roll = tw_random_below(server.world, 100);
    if (roll == 0)
        rig_lose(ann->connection);
    else if (roll < 10 && rig_state(ann->connection) == TW_RESUMING)
        rig_resume(ann->connection);
    else if (roll == 10)
        messages_reload((tw_session_options){ .tick_rate = 29 + tw_random_below(server.world, 2),
                                              .snapshot_rate = 10 });
}

Test(payload, each_arrives_once_and_in_order_across_losses_resumes_and_reloads)
{
    static const uint32_t sizes[] = { 300000, 0, 1, 1192, 1193, 2384, 50000 };
    uint32_t welcomes = 0;
    for (uint64_t seed = 1; seed <= 20; seed++, messages_close()) {
        messages_open((tw_session_options){ 0 }, seed);
        link_conditions link = {
            .delay_us = 40000, .jitter_us = 30000, .duplication = 0.1, .loss = 0.01 * (double)seed
        };
        ann = messages_join((rig_client_options){ .link = link, .id = "ann" }, seed % 2);
        uint64_t hashes[COUNT_OF(sizes)];
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            hashes[i] = send_random("part", sizes[i]);
        for (int tick = 0; count_kept(ann, TW_PAYLOAD) < COUNT_OF(sizes); tick++) {
            cr_assert_lt(tick, 200 * TICK_RATE, "seed %d", (int)seed);
            disturb();
            rig_step(server.rig);
        }
        rig_resume(ann->connection);
        run_seconds(3);
        cr_assert_eq(count_kept(ann, TW_PAYLOAD), COUNT_OF(sizes));
        for (uint32_t i = 0; i < COUNT_OF(sizes); i++)
            cr_assert_eq(nth_kept(ann, TW_PAYLOAD, i)->hash, hashes[i], "seed %d", (int)seed);
        cr_assert_eq(rig_session(server.rig)->payloads.count, 0);
        welcomes += tw_client_get_status(ann->client)->welcomes;
    }
    cr_assert_gt(welcomes, 100);
}

Test(payload, a_resume_goes_on_where_it_was_and_a_new_login_does_not)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    send_random("first", MIB);
    send_random("second", MIB);
    run_seconds(3);
    rig_lose(ann->connection);
    rig_resume(ann->connection);
    await_payloads(1);
    cr_assert_lt((double)bytes_received(), 1.05 * MIB);
    ann = messages_join((rig_client_options){ .id = "ann" }, 0);
    cr_assert(ann->kept.count == 0 && rig_session(server.rig)->payloads.count == 0);
}

Test(payload, it_starts_again_on_a_connection_with_smaller_packets)
{
    shared_payload *contents = calloc(1, sizeof *contents + 5000);
    contents->size = 5000;
    payload_queue queue = { 0 };
    control_writer writer = { 0 };
    payload_chunk chunk;
    cr_assert(payload_queue_push(&queue, "map", contents));
    for (int is_smaller = 0; is_smaller < 2; is_smaller++) {
        uint32_t size = is_smaller ? WIRE_MIN_PACKET : WIRE_MAX_PACKET;
        payload_queue_rewind(&queue);
        cr_assert(payload_queue_announce(&queue, &writer, size));
        cr_assert(payload_queue_take_receipt(&queue, &(payload_receipt){ 0 }, 0, NULL));
        cr_assert(payload_queue_peek(&queue, &chunk));
        cr_assert(chunk.index == 0 && chunk.size == size - PAYLOAD_CHUNK_HEADER);
        payload_queue_mark_sent(&queue, &chunk, 1, 0);
        cr_assert(payload_queue_take_receipt(&queue, &(payload_receipt){ .first = 1 }, 0, NULL));
        cr_assert_not(
            payload_queue_take_receipt(&queue, &(payload_receipt){ .first = 2 }, 0, NULL));
    }
    payload_queue_free(&queue);
    control_writer_free(&writer);
    free(contents);
}

Test(payload, players_share_equal_bytes_and_an_old_client_plays_on_without)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    message_player *bob = messages_join((rig_client_options){ 0 }, 0);
    message_player *old =
        messages_join((rig_client_options){ .without_features = FEATURES_ALL }, 0);
    uint64_t hash = send_random("map", 100000);
    cr_assert(tw_payload_send_all(server.world, "same map", bytes, 100000));
    cr_assert_not(tw_payload_send(server.world, old->player, "map", bytes, 100000));
    cr_assert_null(tw_world_error(server.world));
    cr_assert_eq(rig_session(server.rig)->payloads.count, 1);
    await_payloads(2);
    cr_assert(count_kept(bob, TW_PAYLOAD) == 1 && nth_kept(bob, TW_PAYLOAD, 0)->hash == hash);
    cr_assert(rig_state(old->connection) == TW_CONNECTED && old->kept.count == 0);
}

static void assert_refused(const char *name, size_t size, const char *words)
{
    cr_assert_not(tw_payload_send(server.world, ann->player, name, bytes, size));
    const char *error_text = tw_world_error(server.world);
    cr_assert(strstr(error_text, words), "%s", error_text);
}

Test(payload, limits_and_misuse_give_specific_errors)
{
    play((tw_session_options){ 0 }, CLEAN_LINK);
    assert_refused("map", TW_MAX_PAYLOAD + 1, "larger than 16 MiB");
    assert_refused(NULL, 1, "needs a name");
    assert_refused("\xff", 1, "needs a name");
    cr_assert_not(tw_payload_send(server.world, 0, "map", bytes, 1));
    cr_assert(strstr(tw_world_error(server.world), "not a player"));
    for (int i = 0; i < 64; i++)
        send_random("empty", 0);
    assert_refused("map", 0, "more than 64 payloads");

    for (uint8_t i = 0; i < 16; i++) {
        if (i % 2 == 0)
            rig_set_stalled((ann = messages_join((rig_client_options){ 0 }, 0))->connection, true);
        bytes[0] = i;
        cr_assert(tw_payload_send(server.world, ann->player, "map", bytes, TW_MAX_PAYLOAD));
        if (i == 1)
            assert_refused("map", 1, "or 32 MiB");
    }
    ann = messages_join((rig_client_options){ 0 }, 0);
    assert_refused("map", 1, "more than 256 MiB");
}
