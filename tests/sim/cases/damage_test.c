/* Packets that no honest end would send, both ways, and mirrors that they have spoilt. */
#include "tests/sim/cases/park.h"

#include "client_lib/core/client.h"
#include "common/base/random.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/wire.h"

#include <math.h>

static void open_park(void)
{
    park_open((tw_session_options){ 0 });
}

TestSuite(damage, .init = open_park, .fini = park_close);

/* ---- Verifying ---- */

static visitor *join_verifying(void)
{
    visitor *who = park_invite((rig_client_options){ .client.verify = 1 });
    rig_run(park, 3 * PARK_RATE);
    const tw_client_status *status = tw_client_get_status(who->mirror);
    cr_assert(status->verified > 0 && status->mismatches == 0);
    return who;
}

static bool strip_records(visitor *self, const message *item)
{
    bit_reader reader = { .bytes = item->data, .size = item->size };
    snapshot_header header = { 0 };
    snapshot_get_header(&reader, &header);
    uint8_t bytes[PACKET_MAX_HEADER + BITS_SLACK];
    bit_writer writer = { .bytes = bytes };
    snapshot_put_header(&writer, &header);
    rig_inject(self->client, RIG_DOWN, item->kind, bytes, bits_to_bytes(writer.count));
    return false;
}

/* If the snapshot ends with a double, this is in its fraction. */
static bool flip_a_late_bit(visitor *self, const message *item)
{
    uint8_t bytes[WIRE_MAX_PACKET];
    memcpy(bytes, item->data, item->size);
    bytes[item->size - 6] ^= 1;
    rig_inject(self->client, RIG_DOWN, item->kind, bytes, item->size);
    return false;
}

static void assert_caught(visitor *who, bool (*damage)(visitor *, const message *),
                          const char *words)
{
    who->filter = damage;
    rig_step(park);
    who->filter = NULL;
    rig_run(park, 2 * PARK_RATE);
    const tw_client_status *status = tw_client_get_status(who->mirror);
    cr_assert_gt(status->mismatches, 0);
    cr_assert(strstr(status->mismatch, words), "%s", status->mismatch);
}

Test(damage, verifying_catches_a_wrong_value)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Noise, 1));
    visitor *ada = join_verifying();
    tw_set(world, entity, Noise, 2);
    assert_caught(ada, flip_a_late_bit, "has a wrong Noise.value");
}

Test(damage, verifying_catches_a_stuck_value)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 1));
    visitor *ada = join_verifying();
    tw_set(world, entity, Health, 2);
    assert_caught(ada, strip_records, "missing or out of date");
}

Test(damage, verifying_catches_a_missing_entity)
{
    tw_spawn(world, TW_WITH(Health, 1));
    visitor *ada = join_verifying();
    tw_spawn(world, TW_WITH(Health, 2));
    assert_caught(ada, strip_records, "missing or out of date");
}

Test(damage, verifying_catches_a_ghost)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 1));
    visitor *ada = join_verifying();
    tw_despawn(world, entity);
    assert_caught(ada, strip_records, "1 entities too many");
}

/* ---- To the server ---- */

static void assert_dropped_for(message_kind kind, const void *data, size_t size, const char *words)
{
    visitor *bystander = park_join();
    visitor *culprit = park_join();
    rig_inject(culprit->client, RIG_UP, kind, data, size);
    rig_run(park, 3);
    cr_assert_eq(rig_state(culprit->client), TW_CLOSED);
    cr_assert(strstr(tw_client_error(culprit->mirror), words), "%s",
              tw_client_error(culprit->mirror));
    cr_assert_not(tw_alive(world, culprit->player));
    cr_assert_eq(park_settle(bystander), 1);
}

static void assert_dropped_for_report(client_packet lie, size_t extra_bytes, const char *words)
{
    uint8_t bytes[64] = { 0 };
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &lie);
    assert_dropped_for(MESSAGE_UNRELIABLE, bytes, bits_to_bytes(writer.count) + extra_bytes, words);
}

Test(damage, a_malformed_report_drops_its_sender_alone)
{
    assert_dropped_for(MESSAGE_UNRELIABLE, "", 0, "malformed");
    assert_dropped_for(MESSAGE_UNRELIABLE, "\x01\x02", 2, "malformed");
    assert_dropped_for_report((client_packet){ 0 }, 1, "malformed");
}

Test(damage, acknowledging_what_was_never_sent_drops_the_sender_alone)
{
    assert_dropped_for_report((client_packet){ .tick = 4, .count = 100 }, 0, "never sent");
    assert_dropped_for_report((client_packet){ .tick = 1000 }, 0, "never sent");
}

Test(damage, a_control_message_that_is_none_drops_its_sender_alone)
{
    assert_dropped_for(MESSAGE_RELIABLE, "\xc1", 1, "message");
}

Test(damage, false_reports_spoil_nobody_elses_mirror)
{
    spawn_noisy(20, NULL);
    visitor *bystander = park_invite((rig_client_options){ .client.verify = 1 });
    visitor *liar = park_join();
    uint64_t dice = 1;
    for (int round = 0; round < 600; round++) {
        if (rig_state(liar->client) == TW_CLOSED)
            liar = park_join();
        client_packet lie = { .tick = tw_world_tick(world) - random_below(&dice, 3) };
        lie.first = random_below(&dice, 3);
        lie.count = random_below(&dice, 4);
        lie.received[0] = random_next(&dice);
        uint8_t bytes[64] = { 0 };
        bit_writer writer = { .bytes = bytes };
        client_packet_put(&writer, &lie);
        if (round % 4 == 0)
            bytes[random_below(&dice, 5)] ^= (uint8_t)random_next(&dice);
        rig_set_outage(liar->client, RIG_UP, false);
        rig_inject(liar->client, RIG_UP, MESSAGE_UNRELIABLE, bytes, bits_to_bytes(writer.count));
        rig_set_outage(liar->client, RIG_UP, true);
        rig_step(park);
    }
    const tw_client_status *status = tw_client_get_status(bystander->mirror);
    cr_assert(status->complete && status->verified > 200 && status->mismatches == 0);
}

/* ---- To the client ---- */

static void assert_closes_on(message_kind kind, const void *data, size_t size)
{
    tw_entity entity = tw_spawn(world, TW_WITH(Health, 7));
    visitor *ada = park_join();
    rig_inject(ada->client, RIG_DOWN, kind, data, size);
    rig_step(park);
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

static bool record_letter(visitor *self, const message *item)
{
    (void)self;
    recorded++;
    return message_batch_add(&recording, item);
}

/* A welcome, an audit, pieces, and every kind of record. */
static void record_a_game(void)
{
    visitor *ada = park_invite((rig_client_options){ .client.verify = 1 });
    ada->filter = record_letter;
    park_settle(ada);
    tw_entity book = tw_spawn(world, TW_WITH(Recto, { 1 }));
    for (size_t i = 0; i < 150; i++)
        tw_get_mut(world, book, Recto)->words[i] = random_mix(i);
    rig_step(park);
    tw_despawn(world, book);

    tw_entity older = tw_spawn(world, TW_WITH(Health, 1));
    for (int32_t tick = 0; tick < 45; tick++) {
        tw_set(world, ada->player, Position, (float)(tick * tick) / 7, (float)tick);
        tw_set(world, ada->player, Card, (uint32_t)tick, 1, 2);
        tw_entity made = tw_spawn(world, TW_WITH(Noise, tick), TW_WITH(Target, older));
        tw_set_parent(world, made, ada->player);
        if (tick % 2)
            tw_despawn(world, older);
        else
            tw_set(world, older, tw_visibility, .scope = TW_HIDDEN);
        older = made;
        rig_step(park);
    }
    cr_assert_gt(tw_client_get_status(ada->mirror)->verified, 0);
}

/* In a block of just its size, so that the sanitizer sees any read past it. */
static void receive_damaged(tw_client *client, message item, uint64_t *dice)
{
    item.size = random_below(dice, 4) ? item.size : 1 + random_below(dice, (uint32_t)item.size);
    uint8_t *bytes = memcpy(malloc(item.size), item.data, item.size);
    for (uint32_t flips = 1 + random_below(dice, 3); flips > 0; flips--) {
        uint32_t bit = random_below(dice, 8 * (uint32_t)item.size);
        bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
    }
    item.data = bytes;
    client_receive(client, &item);
    free(bytes);
}

static bool reads_soundly(tw_client *client)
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

/* Plays the recording to a new client, with one letter damaged. Says whether it closed. */
static bool replay(uint32_t victim, uint64_t *dice)
{
    tw_client *client = client_create(&(tw_client_options){ .verify = 1 }, NULL);
    message_batch answers = { 0 };
    message item;
    uint32_t number = 0;
    for (size_t cursor = 0; message_batch_next(&recording, &cursor, &item); number++) {
        client_begin_poll(client);
        if (number == victim)
            receive_damaged(client, item, dice);
        else
            client_receive(client, &item);
        client_send(client, item.time_us, &answers);
    }
    cr_assert(reads_soundly(client));
    bool closed = client_state(client) == TW_CLOSED;
    client_free(client);
    message_batch_free(&answers);
    return closed;
}

Test(damage, no_damage_to_any_letter_crashes_a_client)
{
    enum { ROUNDS = 1000 };
    record_a_game();
    uint64_t dice = 1;
    cr_assert_not(replay(UINT32_MAX, &dice));
    uint32_t closed = 0;
    for (uint32_t round = 0; round < ROUNDS; round++)
        closed += replay(round % 8 ? random_below(&dice, recorded) : 0, &dice);
    cr_assert(closed > ROUNDS / 4 && closed < ROUNDS, "%u", closed);
    message_batch_free(&recording);
}
