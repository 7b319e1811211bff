/* Corrupt and false packets in both directions, and the detection of mirrors that they damage. */
#include "tests/replication/replication_game.h"

#include "client_lib/core/client.h"
#include "common/base/random.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/wire.h"

#include <math.h>

static void open_game(void)
{
    game_open((tw_session_options){ 0 });
}

TestSuite(damage, .init = open_game, .fini = game_close);

/* ---- Verifying ---- */

static test_client *join_verifying(void)
{
    test_client *client = game_connect((rig_client_options){ .client.verify = 1 });
    rig_run(game_rig, 3 * TICK_RATE);
    const tw_client_status *status = tw_client_get_status(client->mirror);
    cr_assert(status->verified > 0 && status->mismatches == 0);
    return client;
}

static bool strip_records(test_client *self, const message *packet)
{
    bit_reader reader = { .bytes = packet->data, .size = packet->size };
    snapshot_header header = { 0 };
    snapshot_get_header(&reader, &header);
    uint8_t bytes[PACKET_MAX_HEADER + BITS_SLACK];
    bit_writer writer = { .bytes = bytes };
    snapshot_put_header(&writer, &header);
    rig_inject(self->client, RIG_DOWN, packet->kind, bytes, bits_to_bytes(writer.count));
    return false;
}

/* If the snapshot ends with a double, this is in its fraction. */
static bool flip_a_late_bit(test_client *self, const message *packet)
{
    uint8_t bytes[WIRE_MAX_PACKET];
    memcpy(bytes, packet->data, packet->size);
    bytes[packet->size - 6] ^= 1;
    rig_inject(self->client, RIG_DOWN, packet->kind, bytes, packet->size);
    return false;
}

static void assert_caught(test_client *client, bool (*damage)(test_client *, const message *),
                          const char *words)
{
    client->filter = damage;
    rig_step(game_rig);
    client->filter = NULL;
    rig_run(game_rig, 2 * TICK_RATE);
    const tw_client_status *status = tw_client_get_status(client->mirror);
    cr_assert_gt(status->mismatches, 0);
    cr_assert(strstr(status->mismatch, words), "%s", status->mismatch);
}

Test(damage, verifying_catches_a_wrong_value)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Noise, 1));
    test_client *ada = join_verifying();
    tw_set(world, entity, Noise, 2);
    assert_caught(ada, flip_a_late_bit, "has a wrong Noise.value");
}

Test(damage, verifying_catches_a_stuck_value)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 1));
    test_client *ada = join_verifying();
    tw_set(world, entity, Health, 2);
    assert_caught(ada, strip_records, "missing or out of date");
}

Test(damage, verifying_catches_a_missing_entity)
{
    tw_spawn(world, TW_WITH(Health, 1));
    test_client *ada = join_verifying();
    tw_spawn(world, TW_WITH(Health, 2));
    assert_caught(ada, strip_records, "missing or out of date");
}

Test(damage, verifying_catches_an_entity_that_should_be_gone)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 1));
    test_client *ada = join_verifying();
    tw_despawn(world, entity);
    assert_caught(ada, strip_records, "1 entities too many");
}

/* ---- To the server ---- */

static void assert_dropped_for(message_kind kind, const void *data, size_t size, const char *words)
{
    test_client *bystander = game_join();
    test_client *sender = game_join();
    rig_inject(sender->client, RIG_UP, kind, data, size);
    rig_run(game_rig, 3);
    cr_assert_eq(rig_state(sender->client), TW_CLOSED);
    cr_assert(strstr(tw_client_error(sender->mirror), words), "%s",
              tw_client_error(sender->mirror));
    cr_assert_not(tw_alive(world, sender->player));
    cr_assert_eq(game_run_until_complete(bystander), 1);
}

static void assert_dropped_for_packet(client_packet false_packet, size_t extra_bytes,
                                      const char *words)
{
    uint8_t bytes[64] = { 0 };
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &false_packet);
    assert_dropped_for(MESSAGE_UNRELIABLE, bytes, bits_to_bytes(writer.count) + extra_bytes, words);
}

Test(damage, a_malformed_client_packet_drops_its_sender_alone)
{
    assert_dropped_for(MESSAGE_UNRELIABLE, "", 0, "malformed");
    assert_dropped_for(MESSAGE_UNRELIABLE, "\x01\x02", 2, "malformed");
    assert_dropped_for_packet((client_packet){ 0 }, 1, "malformed");
}

Test(damage, acknowledging_what_was_never_sent_drops_the_sender_alone)
{
    assert_dropped_for_packet((client_packet){ .tick = 4, .count = 100 }, 0, "never sent");
    assert_dropped_for_packet((client_packet){ .tick = 1000 }, 0, "never sent");
}

Test(damage, a_malformed_control_message_drops_its_sender_alone)
{
    assert_dropped_for(MESSAGE_RELIABLE, "\xc1", 1, "message");
}

Test(damage, false_acks_damage_no_other_mirror)
{
    spawn_noisy(20, NULL);
    test_client *bystander = game_connect((rig_client_options){ .client.verify = 1 });
    test_client *faulty = game_join();
    uint64_t rng = 1;
    for (int round = 0; round < 600; round++) {
        if (rig_state(faulty->client) == TW_CLOSED)
            faulty = game_join();
        client_packet false_packet = { .tick = tw_world_tick(world) - random_below(&rng, 3) };
        false_packet.first = random_below(&rng, 3);
        false_packet.count = random_below(&rng, 4);
        false_packet.received[0] = random_next(&rng);
        uint8_t bytes[64] = { 0 };
        bit_writer writer = { .bytes = bytes };
        client_packet_put(&writer, &false_packet);
        if (round % 4 == 0)
            bytes[random_below(&rng, 5)] ^= (uint8_t)random_next(&rng);
        rig_set_outage(faulty->client, RIG_UP, false);
        rig_inject(faulty->client, RIG_UP, MESSAGE_UNRELIABLE, bytes, bits_to_bytes(writer.count));
        rig_set_outage(faulty->client, RIG_UP, true);
        rig_step(game_rig);
    }
    const tw_client_status *status = tw_client_get_status(bystander->mirror);
    cr_assert(status->complete && status->verified > 200 && status->mismatches == 0);
}

/* ---- To the client ---- */

static void assert_closes_on(message_kind kind, const void *data, size_t size)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 7));
    test_client *ada = game_join();
    rig_inject(ada->client, RIG_DOWN, kind, data, size);
    rig_step(game_rig);
    cr_assert_eq(rig_state(ada->client), TW_CLOSED);
    cr_assert(strstr(tw_client_error(ada->mirror), "cannot follow the server"), "%s",
              tw_client_error(ada->mirror));
    cr_assert_eq(tw_client_get(ada->mirror, entity, Health)->points, 7);
}

Test(damage, a_malformed_packet_closes_the_client_with_a_reason_and_leaves_its_mirror)
{
    assert_closes_on(MESSAGE_UNRELIABLE, "", 0);
    assert_closes_on(MESSAGE_UNRELIABLE, "\x02\x00", 2);
    assert_closes_on(MESSAGE_UNRELIABLE, "\x01\x00\x00\x00\x00\x00\x00\x00", 8);
    assert_closes_on(MESSAGE_RELIABLE, "\xc1", 1);
}

static message_batch recording;
static uint32_t recorded;

static bool record_message(test_client *self, const message *packet)
{
    (void)self;
    recorded++;
    return message_batch_add(&recording, packet);
}

/* Records a welcome, an audit, fragments, and every kind of record. */
static void record_a_game(void)
{
    test_client *ada = game_connect((rig_client_options){ .client.verify = 1 });
    ada->filter = record_message;
    game_run_until_complete(ada);
    tw_entity large = tw_spawn(world, TW_WITH(BlockA, { 1 }));
    for (size_t i = 0; i < 150; i++)
        tw_get_mut(world, large, BlockA)->words[i] = random_mix(i);
    rig_step(game_rig);
    tw_despawn(world, large);

    tw_entity older = tw_spawn(world, TW_WITH(Health, 1));
    for (int32_t tick = 0; tick < 45; tick++) {
        tw_set(world, ada->player, Position, (float)(tick * tick) / 7, (float)tick);
        tw_set(world, ada->player, Card, (uint32_t)tick, 1, 2);
        tw_entity created = tw_spawn(world, TW_WITH(Noise, tick), TW_WITH(Target, older));
        tw_set_parent(world, created, ada->player);
        if (tick % 2)
            tw_despawn(world, older);
        else
            tw_set(world, older, tw_visibility, .scope = TW_HIDDEN);
        older = created;
        rig_step(game_rig);
    }
    cr_assert_gt(tw_client_get_status(ada->mirror)->verified, 0);
}

/* Uses a block of the exact size, so that the sanitizer sees any read past its end. */
static void receive_damaged(tw_client *client, message packet, uint64_t *rng)
{
    packet.size = random_below(rng, 4) ? packet.size : 1 + random_below(rng, (uint32_t)packet.size);
    uint8_t *bytes = memcpy(malloc(packet.size), packet.data, packet.size);
    for (uint32_t flips = 1 + random_below(rng, 3); flips > 0; flips--) {
        uint32_t bit = random_below(rng, 8 * (uint32_t)packet.size);
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    packet.data = bytes;
    client_receive(client, &packet);
    free(bytes);
}

static bool has_valid_values(tw_client *client)
{
    const tw_component *each;
    for (uint32_t i = 0; (each = tw_client_component_at(client, i)); i++) {
        tw_column found;
        tw_client_column(client, each, &found);
        tw_value x;
        for (uint32_t row = 0; row < found.count; row++)
            if (tw_field_get(each, (const char *)found.values + (size_t)row * each->size, "x",
                             &x) &&
                x.type == TW_F64 && !isfinite(x.as.number))
                return false;
    }
    return client_state(client) != TW_CLOSED || tw_client_error(client)[0];
}

/* Plays the recording to a new client, with one message damaged. True if the client closed. */
static bool replay(uint32_t victim, uint64_t *rng)
{
    tw_client *client = client_create(&(tw_client_options){ .verify = 1 }, NULL);
    message_batch answers = { 0 };
    message packet;
    uint32_t number = 0;
    for (size_t cursor = 0; message_batch_next(&recording, &cursor, &packet); number++) {
        client_begin_poll(client);
        if (number == victim)
            receive_damaged(client, packet, rng);
        else
            client_receive(client, &packet);
        client_send(client, packet.time_us, &answers);
    }
    cr_assert(has_valid_values(client));
    bool closed = client_state(client) == TW_CLOSED;
    client_free(client);
    message_batch_free(&answers);
    return closed;
}

Test(damage, no_damaged_message_crashes_a_client)
{
    enum { ROUNDS = 1000 };
    record_a_game();
    uint64_t rng = 1;
    cr_assert_not(replay(UINT32_MAX, &rng));
    uint32_t closed = 0;
    for (uint32_t round = 0; round < ROUNDS; round++)
        closed += replay(round % 8 ? random_below(&rng, recorded) : 0, &rng);
    cr_assert(closed > ROUNDS / 4 && closed < ROUNDS, "%u", closed);
    message_batch_free(&recording);
}
