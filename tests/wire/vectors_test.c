/* The test vectors of docs/protocol.md, read from that page, against the C code. */
#include "protocol/codec/event.h"
#include "protocol/codec/event_queue.h"
#include "protocol/codec/input_history.h"
#include "protocol/codec/packet.h"
#include "protocol/codec/record.h"
#include "protocol/codec/welcome.h"
#include "protocol/secure/key_exchange.h"
#include "protocol/wire/handshake.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <stdalign.h>
#include <stdio.h>

enum { SPOT, CARD };

#define ID(index) (((uint64_t)1 << 32) + (index))

typedef struct vector {
    uint8_t bytes[1024];
    size_t size;
} vector;

static char page[1 << 16];
static uint8_t written[INPUTS_BUFFER_BYTES];
static catalog dots;
static msgpack_zone descriptions;
static error problem;

static vector find(const char *name)
{
    char label[32];
    snprintf(label, sizeof label, "\n%-16s = ", name);
    const char *digits = strstr(page, label);
    cr_assert(digits, "the page has no vector %s", name);
    digits += strlen(label);

    size_t length = strcspn(digits, "\n");
    while (digits[length] && digits[length + 1] == ' ')
        length += 1 + strcspn(digits + length + 1, "\n");
    vector found;
    cr_assert_eq(
        sodium_hex2bin(found.bytes, sizeof found.bytes, digits, length, " \n", &found.size, NULL),
        0, "%s is not hex", name);
    return found;
}

static void expect(const char *name, const void *bytes, size_t size)
{
    vector wanted = find(name);
    cr_expect(size == wanted.size && memcmp(bytes, wanted.bytes, size) == 0, "%s differs", name);
}

static void read_page(void)
{
    FILE *file = fopen(PAGE, "r");
    cr_assert(file);
    cr_assert_lt(fread(page, 1, sizeof page - 1, file), sizeof page - 1);
    fclose(file);

    vector bytes = find("welcome");
    control_message parsed;
    welcome first;
    welcome_game game;
    cr_assert(sodium_init() >= 0 && msgpack_zone_init(&descriptions, 1024));
    cr_assert(control_parse(&parsed, bytes.bytes, bytes.size, &problem));
    cr_assert(welcome_read(&parsed, &first, &problem) && first.tick == 100);
    cr_assert(welcome_read_schema(&parsed, &game, &dots, &descriptions, &problem));
    control_free(&parsed);
}

static void free_schema(void)
{
    catalog_free(&dots);
    msgpack_zone_destroy(&descriptions);
}

TestSuite(vectors, .init = read_page, .fini = free_schema);

static const layout *layout_of(uint32_t number)
{
    return &dots.components.items[number].layouts[AUDIENCE_EVERYONE];
}

Test(vectors, a_welcome_that_was_read_is_written_back_the_same)
{
    control_writer schema = { 0 }, writer = { 0 };
    welcome_write_schema(&schema, &(welcome_game){ .name = "dots", .tick_rate = 30 }, &dots);
    welcome sent = { .player = ID(7), .tick = 100, .schema_id = 1, .grace_ms = 30000, .epoch = 1 };
    welcome_write(&writer, &sent, &schema);
    expect("welcome", writer.bytes.items, writer.bytes.count);
    control_writer_free(&schema);
    control_writer_free(&writer);
}

Test(vectors, numbers)
{
    static const uint64_t numbers[] = { 0, 3, 4, 100 };
    bit_writer writer = { .bytes = written };
    bits_put(&writer, 5, 3);
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        bits_put_number(&writer, numbers[i], 2);
    bits_put_number(&writer, bits_zigzag((uint64_t)-3), 4);
    block_put_entity(&writer, ID(7));
    expect("numbers", written, bits_to_bytes(writer.count));
}

static void expect_block(const char *name, uint32_t number, const uint64_t *block, baseline base)
{
    bit_writer writer = { .bytes = written };
    block_encode(&writer, layout_of(number), block, base);
    expect(name, written, bits_to_bytes(writer.count));
}

static void capture_card(int32_t score, uint64_t *block)
{
    const leaf *leaves = layout_of(CARD)->leaves.items;
    alignas(8) char card[32] = { 0 };
    card[leaves[0].offset] = 7;
    memcpy(card + leaves[1].offset, &score, sizeof score);
    memcpy(card + leaves[2].offset, "Ada", sizeof "Ada");
    cr_assert(layout_capture(layout_of(CARD), card, block));
}

Test(vectors, blocks)
{
    uint64_t first[8], second[8];
    capture_card(-300, first);
    capture_card(-299, second);
    expect_block("block", CARD, first, (baseline){ 0 });
    expect_block("block_delta", CARD, second, (baseline){ .block = first, .elapsed = 3 });
}

static const uint64_t first_spot[] = { 38400, 512 }, second_spot[] = { 39168, (uint64_t)-256 };

Test(vectors, trajectories)
{
    expect_block("trajectory", SPOT, first_spot, (baseline){ 0 });
    expect_block("trajectory_delta", SPOT, second_spot,
                 (baseline){ .block = first_spot, .elapsed = 3 });
}

/* Reads a snapshot of one record. In these, no earlier snapshot is acknowledged. */
static record read_snapshot(const char *name, const record_sink *sink, uint32_t sequence)
{
    vector bytes = find(name);
    bit_reader reader = { .bytes = bytes.bytes, .size = bytes.size };
    snapshot_header header = { .tick = 100 };
    snapshot_get_header(&reader, &header);
    cr_expect(header.tick == sink->tick && header.sequence == sequence);
    cr_expect(header.unacked == sequence && header.last);
    cr_expect_eq(bits_get_number(&reader, header.skip_order), 2);
    record read;
    cr_assert(record_get(&reader, sink, &read, &problem) && bits_at_end(&reader));
    cr_expect(read.state->tick == sink->tick && read.state->parent == ID(7));
    cr_expect_eq(read.state->audience, AUDIENCE_EVERYONE);
    return read;
}

static void expect_state(const version *state, const uint64_t *spot, int32_t score)
{
    uint64_t card[8];
    capture_card(score, card);
    cr_expect_arr_eq(version_block(&dots, state, SPOT), spot, 2 * sizeof *spot);
    cr_expect_arr_eq(version_block(&dots, state, CARD), card,
                     layout_of(CARD)->word_count * sizeof *card);
}

Test(vectors, snapshots)
{
    pool blocks = { 0 };
    uint64_t bits[2] = { 0 };
    record full = read_snapshot(
        "snapshot", &(record_sink){ &dots, 101, NULL, &blocks, .component_bits = bits }, 0);
    cr_expect(full.kind == RECORD_FULL && full.entity == ID(9));
    expect_state(full.state, first_spot, -300);

    record delta =
        read_snapshot("snapshot_delta",
                      &(record_sink){ &dots, 104, full.state, &blocks, .component_bits = bits }, 2);
    expect_state(delta.state, second_spot, -299);
    version_destroy(&blocks, full.state);
    version_destroy(&blocks, delta.state);
    pool_free(&blocks);
}

Test(vectors, a_client_packet)
{
    input_history recent;
    cr_assert(input_history_init(&recent, &dots.input_layout, 30));
    input_history_add(&recent, 107, 60, &(uint64_t){ (uint64_t)-1 });
    input_history_add(&recent, 108, 64, &(uint64_t){ 1 });
    bit_writer writer = { .bytes = written };
    client_packet_put(&writer, &(client_packet){ .tick = 104,
                                                 .count = 3,
                                                 .received = { 5 },
                                                 .pings = true,
                                                 .ping_ms = 1000,
                                                 .round_trip_ms = 50,
                                                 .has_input = true });
    input_history_put(&writer, &recent, &dots.input_layout, 108, 106);
    expect("client_packet", written, bits_to_bytes(writer.count));
    input_history_free(&recent);
}

Test(vectors, an_event)
{
    const event_kinds *kinds = &dots.events[FROM_CLIENT];
    uint64_t block[8];
    cr_assert(layout_capture(&kinds->items[0].fields, (char[16]){ "hi" }, block));
    control_writer writer = { 0 };
    event_queue queue = { 0 };
    event_put(&writer, kinds, &(event){ .tick = 104, .block = block });
    cr_assert(event_queue_push(&queue, writer.bytes.items, writer.bytes.count));
    cr_assert(event_queue_write(&queue, &writer, 1000));
    expect("event", writer.bytes.items, writer.bytes.count);
    event_queue_free(&queue);
    control_writer_free(&writer);
}

static void expect_encrypted(const char *name, cipher *client, message_kind kind, vector plain)
{
    cipher_encrypt(client, &(message){ .kind = kind, .data = plain.bytes, .size = plain.size },
                   written);
    expect(name, written, plain.size + cipher_overhead(kind));
}

Test(vectors, keys_and_encrypted_packets)
{
    static credential none, shown;
    key_exchange client = { 0 }, server = { 0 };
    connection_keys keys;
    control_writer writer = { 0 };
    memset(client.secret, 1, sizeof client.secret);
    memset(server.secret, 2, sizeof server.secret);

    key_exchange_write_offer(&client, &none, &writer);
    message offer = control_as_message(&writer);
    expect("offer", offer.data, offer.size);
    cr_assert(key_exchange_read_offer(&server, &offer, &shown, &problem));
    cr_assert(key_exchange_write_answer(&server, &shown, &writer, &keys, &problem));
    message answer = control_as_message(&writer);
    expect("answer", answer.data, answer.size);
    cr_assert(key_exchange_read_answer(&client, &none, &answer, &keys, &problem));
    control_writer_free(&writer);

    expect("client_key", keys.cipher.out.key, CIPHER_KEY_BYTES);
    expect("server_key", keys.cipher.in.key, CIPHER_KEY_BYTES);
    expect("resume_key", keys.resume, sizeof keys.resume);
    keys.cipher.out.next_unreliable = 258;
    expect_encrypted("encrypted_event", &keys.cipher, MESSAGE_RELIABLE, find("event"));
    expect_encrypted("encrypted_packet", &keys.cipher, MESSAGE_UNRELIABLE, find("client_packet"));
}
