/* The codec at its edges: numbers, words and headers that no game's server would make. */
#include "common/base/random.h"
#include "protocol/codec/block.h"
#include "protocol/codec/packet.h"
#include "protocol/codec/quat.h"
#include "protocol/codec/trajectory_code.h"

#include <criterion/criterion.h>
#include <math.h>

static uint8_t bytes[1024];
static uint64_t random_state;

static bit_writer start_writing(void)
{
    return (bit_writer){ .bytes = bytes };
}

static bit_reader read_back(const bit_writer *writer)
{
    return (bit_reader){ .bytes = bytes, .size = bits_to_bytes(writer->count) };
}

static bool read_all(const bit_reader *reader, const bit_writer *writer)
{
    return !reader->failed && reader->count == writer->count && bits_at_end(reader);
}

/* Of any length and sign, and often with zeros at its low end. */
static uint64_t any_word(void)
{
    uint64_t word = random_next(&random_state);
    word >>= random_below(&random_state, 64);
    word <<= random_below(&random_state, 2) ? 0 : random_below(&random_state, 64);
    return random_below(&random_state, 2) ? word : 0 - word;
}

static bool number_round_trips(uint64_t value, unsigned order, unsigned offset)
{
    bit_writer writer = start_writing();
    bits_put(&writer, UINT64_MAX, offset);
    bits_put_number(&writer, value, order);
    bit_reader reader = read_back(&writer);
    bits_get(&reader, offset);
    return bits_get_number(&reader, order) == value && read_all(&reader, &writer) &&
           writer.count == offset + bits_number_length(value, order);
}

Test(bits, a_number_of_any_length_round_trips_at_any_order_and_offset)
{
    for (unsigned order = 0; order <= 48; order++) {
        for (unsigned length = 0; length < 64; length++) {
            uint64_t power = (uint64_t)1 << length;
            bool passed = true;
            for (unsigned offset = 0; offset < 8; offset++)
                passed &= number_round_trips(power, order, offset) &&
                          number_round_trips(power - 1, order, offset) &&
                          number_round_trips(0 - power, order, offset);
            if (!passed)
                cr_assert_fail("order %u, length %u", order, length);
        }
    }
}

Test(bits, the_lowest_bit_comes_first)
{
    bit_writer writer = start_writing();
    bits_put(&writer, 5, 3);
    bits_put_wide(&writer, 0x8000000000000001U, 64);
    cr_assert_arr_eq(bytes, "\x0d\0\0\0\0\0\0\0\x04", 9);
}

Test(bits, a_reader_fails_permanently_past_its_end_and_on_a_number_too_long)
{
    bit_reader reader = { .bytes = (const uint8_t *)"\xff", .size = 1 };
    cr_assert(bits_get(&reader, 8) == 0xff && !reader.failed);
    cr_assert(bits_get(&reader, 1) == 0 && reader.failed);

    memset(bytes, 0, 9);
    memset(bytes + 9, 0xff, 30);
    reader = (bit_reader){ .bytes = bytes, .size = 39 };
    bits_get_number(&reader, 0);
    cr_assert(reader.failed);
}

Test(trajectory, any_pair_of_words_round_trips_against_any_baseline)
{
    for (int round = 0; round < 100000; round++) {
        trajectory_context context = { .fresh = true,
                                       .fresh_order = random_below(&random_state, 42) };
        if (round % 4) {
            context = (trajectory_context){ .value = any_word() };
            context.rate = any_word();
        }
        uint64_t words[2] = { any_word() };
        words[TRAJECTORY_RATE] = round % 5 ? any_word() : 0;
        if (round % 3 == 0)
            words[TRAJECTORY_VALUE] = context.value - context.rate + words[TRAJECTORY_RATE];

        bit_writer writer = start_writing();
        trajectory_encode(&writer, words, context);
        bit_reader reader = read_back(&writer);
        uint64_t read[2];
        trajectory_decode(&reader, read, context);
        if (!read_all(&reader, &writer) || memcmp(read, words, sizeof read) != 0 ||
            reader.size > 2 * BLOCK_MAX_BYTES_PER_WORD)
            cr_assert_fail("round %d", round);
    }
}

Test(quat, every_width_keeps_its_precision_even_where_components_tie)
{
    for (int halvings = 1; halvings < 19; halvings++) {
        double precision = ldexp(1, -halvings);
        unsigned width = quat_component_width(precision);
        double worst = 0;
        for (int round = 0; round < 2000; round++) {
            double spread = round % 2 ? 0.5 : precision;
            float parts[4];
            for (int i = 0; i < 4; i++)
                parts[i] = (float)(0.5 + random_between(&random_state, -spread, spread));
            tw_quat given = { parts[0], parts[1], parts[2], parts[3] };
            quat_sanitise(&given, true);
            uint64_t packed = (round % 4 < 2 ? quat_pack : quat_pack_coarsely)(given, width);
            tw_quat got = quat_unpack(packed, width);
            worst = fmax(worst, fmaxf(fmaxf(fabsf(got.x - given.x), fabsf(got.y - given.y)),
                                      fmaxf(fabsf(got.z - given.z), fabsf(got.w - given.w))));
        }
        cr_assert(width > 0 && worst <= precision, "%g at %g", worst, precision);
    }
}

typedef struct Sample {
    bool flag;
    int8_t level;
    uint64_t wide;
    float exact, ranged, heading;
    double moving;
    tw_quat packed, plain;
    char text[7];
} Sample;

static const tw_field sample_fields[] = {
    { TW_FIELD(Sample, flag) },
    { TW_FIELD(Sample, level), .min = -2, .max = 3 },
    { TW_FIELD(Sample, wide) },
    { TW_FIELD(Sample, exact) },
    { TW_FIELD(Sample, ranged), .precision = 0.1, .min = 1, .max = 2 },
    { TW_FIELD(Sample, heading), .precision = 0.01, .as = TW_ANGLE, .motion = TW_LINEAR },
    { TW_FIELD(Sample, moving), .precision = 1, .motion = TW_LINEAR },
    { TW_FIELD(Sample, packed), .precision = 0.01 },
    { TW_FIELD(Sample, plain) },
    { TW_FIELD(Sample, text) },
};
static const tw_component Sample_component = { TW_COMPONENT(Sample, sample_fields) };

static bool is_unit(tw_quat q)
{
    return fabsf(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.003F;
}

static bool is_in_range(const Sample *got)
{
    return got->level >= -2 && got->level <= 3 && isfinite(got->exact) && got->ranged >= 1 &&
           got->ranged <= 2 && got->heading >= 0 && got->heading <= 6.2832F &&
           fabs(got->moving) <= 0x1p40 && is_unit(got->packed) && is_unit(got->plain) &&
           got->text[6] == '\0' && !strchr(got->text, '\xff') && *(const uint8_t *)&got->flag <= 1;
}

Test(layout, any_words_at_any_time_give_values_in_range)
{
    layout fields;
    error problem;
    cr_assert(
        layout_build(&fields, &Sample_component, &Sample_component, AUDIENCE_OWNER, &problem));
    uint64_t block[sizeof(Sample)];
    for (int round = 0; round < 20000; round++) {
        for (uint32_t i = 0; i < fields.word_count; i++)
            block[i] = any_word();
        Sample got;
        layout_store(&fields, block, any_word(), &got);
        if (!is_in_range(&got))
            cr_assert_fail("round %d", round);
    }
    layout_free(&fields);
}

typedef struct Moving {
    float linear[3], stepped[2], fine;
    tw_quat narrow, wide;
    uint64_t counts[3];
} Moving;

static const tw_field moving_fields[] = {
    { TW_FIELD(Moving, linear), .precision = 0.01, .motion = TW_LINEAR },
    { TW_FIELD(Moving, stepped), .precision = 0.01, .min = 0, .max = 9 },
    { TW_FIELD(Moving, fine), .precision = 1e-9, .motion = TW_LINEAR },
    { TW_FIELD(Moving, narrow), .precision = 0.25 },
    { TW_FIELD(Moving, wide), .precision = 3e-6 },
    { TW_FIELD(Moving, counts) },
};
static const tw_component Moving_component = { TW_COMPONENT(Moving, moving_fields) };

/* Leaves some words as they are, and gives the others a shape that the coding tells apart. */
static void scramble(const layout *fields, uint64_t *block)
{
    unsigned grain = (unsigned[]){ 0, 5, 8, 9 }[random_below(&random_state, 4)];
    bool rests = random_below(&random_state, 3) == 0, bends = random_below(&random_state, 3) == 0;
    for (const leaf *at = fields->leaves.items; at < fields->leaves.items + fields->leaves.count;
         at++) {
        uint64_t *words = block + at->word;
        if (random_below(&random_state, 3) == 0)
            continue;
        if (at->kind == LEAF_TRAJECTORY) {
            uint64_t rate = rests ? 0 : any_word() << grain;
            words[0] = bends ? words[0] - words[1] + rate : any_word() << grain;
            words[1] = rate;
        } else {
            words[0] =
                at->kind == LEAF_QUAT ? bits_low(any_word(), 2 + 3U * at->width) : any_word();
        }
    }
}

Test(block, any_words_round_trip_against_any_baseline_in_both_codings)
{
    layout fields;
    cr_assert(
        layout_build(&fields, &Moving_component, &Moving_component, AUDIENCE_OWNER, &(error){ 0 }));
    uint64_t blocks[3][sizeof(Moving) / 4] = { 0 }, read[COUNT_OF(blocks[0])];
    for (int round = 0; round < 30000; round++) {
        baseline base = { .adaptive = round % 8 };
        if (round % 5) {
            base.block = blocks[(round + 2) % 3];
            base.previous = round % 2 ? blocks[(round + 1) % 3] : NULL;
            base.elapsed = 1 + random_below(&random_state, BASELINE_MAX_TREND_TICKS);
        }
        uint64_t *block = blocks[round % 3];
        layout_advance(&fields, blocks[(round + 2) % 3], base.elapsed, block);
        scramble(&fields, block);

        bit_writer writer = start_writing();
        block_encode(&writer, &fields, block, base);
        bit_reader reader = read_back(&writer);
        block_decode(&reader, &fields, read, base);
        if (!read_all(&reader, &writer) ||
            memcmp(read, block, fields.word_count * sizeof *read) != 0 ||
            reader.size > fields.word_count * BLOCK_MAX_BYTES_PER_WORD)
            cr_assert_fail("round %d", round);
    }
    layout_free(&fields);
}

/* Gives the reason why a client cannot hold a Sample in this struct, or "". */
static const char *layout_error(const tw_field *described, uint32_t count)
{
    static error problem;
    tw_component held = Sample_component;
    held.fields = described;
    held.field_count = count;
    layout fields;
    bool built = layout_build(&fields, &Sample_component, &held, AUDIENCE_OWNER, &problem);
    layout_free(&fields);
    return built ? "" : problem.text;
}

Test(layout, a_client_may_leave_fields_out_or_resize_them_but_not_invent_one_or_change_its_kind)
{
    typedef struct Other {
        char text[6];
        tw_quat exact;
        uint64_t wide[2];
        int extra;
    } Other;
    cr_assert_str_empty(layout_error(sample_fields + 2, 3));
    cr_assert_str_eq(layout_error(&(tw_field){ TW_FIELD(Other, extra) }, 1),
                     "the server sends no field Sample.extra");
    cr_assert_str_eq(layout_error(&(tw_field){ TW_FIELD(Other, exact) }, 1),
                     "Sample.exact is quat here and f32 on the server");
    cr_assert_str_empty(layout_error(&(tw_field){ TW_FIELD(Other, wide) }, 1));
    cr_assert_str_empty(layout_error(&(tw_field){ TW_FIELD(Other, text) }, 1));
}

Test(packet, a_tick_and_a_sequence_number_are_found_across_every_wrap)
{
    static const uint64_t edges[] = { 1 << 10, 1 << 16, (uint64_t)1 << 32, (uint64_t)1 << 40 };
    for (size_t i = 0; i < COUNT_OF(edges); i++) {
        for (int64_t ahead = -500; ahead <= 500; ahead += 125) {
            snapshot_header sent = { .tick = edges[i] + (uint64_t)ahead,
                                     .sequence = (uint32_t)(edges[i] + (uint64_t)ahead) };
            bit_writer writer = start_writing();
            snapshot_put_header(&writer, &sent);
            bit_reader reader = read_back(&writer);
            snapshot_header read = { .tick = edges[i] - 1, .sequence = (uint32_t)(edges[i] - 1) };
            snapshot_get_header(&reader, &read);
            cr_assert(read_all(&reader, &writer) && read.tick == sent.tick &&
                      read.sequence == sent.sequence);
        }
    }
}

Test(packet, the_largest_header_fits_its_reserved_size)
{
    bit_writer writer = start_writing();
    snapshot_put_header(
        &writer, &(snapshot_header){
                     .unacked = PACKET_WINDOW, .skip_order = 15, .audited = true, .echoes = true });
    cr_assert_leq(bits_to_bytes(writer.count), PACKET_MAX_HEADER);
}

Test(packet, a_client_packet_holds_a_whole_window_across_the_wrap)
{
    client_packet sent = { .first = UINT32_MAX - 9,
                           .count = PACKET_WINDOW,
                           .received = { 1, (uint64_t)1 << 63 } };
    bit_writer writer = start_writing();
    client_packet_put(&writer, &sent);
    bit_reader reader = read_back(&writer);
    client_packet read = { 0 };
    client_packet_get(&reader, &read);
    cr_assert(read_all(&reader, &writer));
    for (uint32_t i = 0; i < 2 * PACKET_WINDOW; i++)
        cr_assert_eq(client_packet_has(&read, sent.first + i), i == 0 || i == PACKET_WINDOW - 1);
}

static bool fragment_is_accepted(fragment_header header, size_t size)
{
    bit_writer writer = start_writing();
    fragment_put_header(&writer, &header);
    bit_reader reader = { .bytes = bytes, .size = PACKET_FRAGMENT_HEADER + size };
    fragment_get_header(&reader, &header);
    return !reader.failed;
}

Test(packet, a_fragment_must_have_exactly_its_expected_size)
{
    cr_assert(
        fragment_is_accepted((fragment_header){ .total_size = 1000, .count = 3, .index = 1 }, 334));
    cr_assert(
        fragment_is_accepted((fragment_header){ .total_size = 1000, .count = 3, .index = 2 }, 332));
    cr_assert_not(
        fragment_is_accepted((fragment_header){ .total_size = 1000, .count = 3, .index = 2 }, 334));
    cr_assert_not(
        fragment_is_accepted((fragment_header){ .total_size = 1000, .count = 3, .index = 3 }, 0));
    cr_assert_not(fragment_is_accepted((fragment_header){ .total_size = 1000, .count = 0 }, 0));
    cr_assert_not(fragment_is_accepted((fragment_header){ .total_size = 2, .count = 3 }, 1));
}
