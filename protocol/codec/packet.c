#include "protocol/codec/packet.h"

enum { SEQUENCE_BITS = 10, SIZE_BITS = 18, FRAGMENT_BITS = 9, ORDER_WINDOW = 2 };

static uint32_t get_window_count(bit_reader *reader)
{
    uint64_t count = bits_get_number(reader, ORDER_WINDOW);
    reader->failed |= count > PACKET_WINDOW;
    return reader->failed ? 0 : (uint32_t)count;
}

static void put_prefix(bit_writer *writer, bool is_fragment, uint64_t tick, uint32_t sequence)
{
    bits_put(writer, is_fragment, 1);
    bits_put(writer, tick, PACKET_TICK_BITS);
    bits_put(writer, sequence, SEQUENCE_BITS);
}

static void get_prefix(bit_reader *reader, bool is_fragment, uint64_t *tick, uint32_t *sequence)
{
    reader->failed |= bits_get(reader, 1) != is_fragment;
    *tick = bits_get_near(reader, *tick, PACKET_TICK_BITS);
    *sequence = (uint32_t)bits_get_near(reader, *sequence, SEQUENCE_BITS);
}

void snapshot_put_header(bit_writer *writer, const snapshot_header *header)
{
    assert(header->unacked <= PACKET_WINDOW && header->skip_order < 16);
    put_prefix(writer, false, header->tick, header->sequence);
    bits_put_number(writer, header->unacked, ORDER_WINDOW);
    bits_put(writer, header->skip_order, 4);

    bool usual =
        header->last && !header->held_back && !header->empty && !header->audited && !header->echoes;
    bits_put(writer, usual, 1);
    if (usual)
        return;
    bits_put(writer, header->last, 1);
    bits_put(writer, header->held_back, 1);
    bits_put(writer, header->empty, 1);
    bits_put(writer, header->audited, 1);
    bits_put(writer, header->echoes, 1);
    if (header->echoes) {
        bits_put(writer, header->ping_ms, 16);
        bits_put(writer, header->held_ms, PACKET_COUNT_BITS);
        bits_put(writer, header->late_inputs, PACKET_COUNT_BITS);
    }
    assert(bits_to_bytes(writer->count) <= PACKET_MAX_HEADER);
}

void snapshot_get_header(bit_reader *reader, snapshot_header *header)
{
    get_prefix(reader, false, &header->tick, &header->sequence);
    header->unacked = get_window_count(reader);
    header->skip_order = (unsigned)bits_get(reader, 4);

    bool usual = bits_get(reader, 1);
    header->last = usual || bits_get(reader, 1);
    header->held_back = !usual && bits_get(reader, 1);
    header->empty = !usual && bits_get(reader, 1);
    header->audited = !usual && bits_get(reader, 1);
    header->echoes = !usual && bits_get(reader, 1);
    if (header->echoes) {
        header->ping_ms = (uint16_t)bits_get(reader, 16);
        header->held_ms = (uint16_t)bits_get(reader, PACKET_COUNT_BITS);
        header->late_inputs = (uint16_t)bits_get(reader, PACKET_COUNT_BITS);
    }
}

static void put_place(bit_writer *writer, const fragment_header *header)
{
    assert(header->total_size >> SIZE_BITS == 0 && header->count <= PACKET_MAX_FRAGMENTS);
    bits_put(writer, header->total_size, SIZE_BITS);
    bits_put(writer, header->count, FRAGMENT_BITS);
    bits_put(writer, header->index, FRAGMENT_BITS);
}

static void get_place(bit_reader *reader, fragment_header *header)
{
    header->total_size = (uint32_t)bits_get(reader, SIZE_BITS);
    header->count = (uint32_t)bits_get(reader, FRAGMENT_BITS);
    header->index = (uint32_t)bits_get(reader, FRAGMENT_BITS);
    reader->failed |= header->index >= header->count || header->count > header->total_size;
}

void fragment_put_header(bit_writer *writer, const fragment_header *header)
{
    put_prefix(writer, true, header->tick, header->sequence);
    put_place(writer, header);
    bits_put(writer, 0, 1);
    assert(writer->count == 8 * PACKET_FRAGMENT_HEADER);
}

void fragment_get_header(bit_reader *reader, fragment_header *header)
{
    get_prefix(reader, true, &header->tick, &header->sequence);
    get_place(reader, header);
    bits_get(reader, 1);
    if (!reader->failed && reader->size != PACKET_FRAGMENT_HEADER + fragment_size(header))
        reader->failed = true;
}

void large_record_put_header(bit_writer *writer, const snapshot_header *snapshot,
                             const large_record_header *header)
{
    bits_put_number(writer, snapshot->tick - header->fragment.tick, ORDER_WINDOW);
    bits_put_number(writer, snapshot->sequence - header->oldest, ORDER_WINDOW);
    bits_put(writer, header->current, 1);
    put_place(writer, &header->fragment);
    assert(bits_to_bytes(writer->count) <= PACKET_LARGE_RECORD_OVERHEAD);
}

void large_record_get_header(bit_reader *reader, const snapshot_header *snapshot,
                             large_record_header *header)
{
    uint64_t age = bits_get_number(reader, ORDER_WINDOW);
    reader->failed |= age > snapshot->tick;
    header->fragment.tick = snapshot->tick - age;
    header->fragment.sequence = snapshot->sequence;
    header->oldest = snapshot->sequence - (uint32_t)bits_get_number(reader, ORDER_WINDOW);
    header->current = bits_get(reader, 1);
    get_place(reader, &header->fragment);
}

static unsigned bits_in_word(uint32_t count, uint32_t word)
{
    return count - 64 * word < 64 ? count - 64 * word : 64;
}

void client_packet_put(bit_writer *writer, const client_packet *self)
{
    assert(self->count <= PACKET_WINDOW);
    bits_put(writer, self->tick, PACKET_TICK_BITS);
    bits_put(writer, self->first, SEQUENCE_BITS);
    bits_put_number(writer, self->count, ORDER_WINDOW);
    for (uint32_t word = 0; 64 * word < self->count; word++)
        bits_put_wide(writer, self->received[word], bits_in_word(self->count, word));
    bits_put(writer, self->pings, 1);
    if (self->pings) {
        bits_put(writer, self->ping_ms, 16);
        bits_put(writer, self->round_trip_ms, 16);
    }
    bits_put(writer, self->has_input, 1);
}

void client_packet_get(bit_reader *reader, client_packet *self)
{
    self->tick = bits_get_near(reader, self->tick, PACKET_TICK_BITS);
    self->first = (uint32_t)bits_get_near(reader, self->first, SEQUENCE_BITS);
    self->count = get_window_count(reader);
    for (uint32_t word = 0; 64 * word < self->count; word++)
        self->received[word] = bits_get(reader, bits_in_word(self->count, word));
    self->pings = bits_get(reader, 1);
    if (self->pings) {
        self->ping_ms = (uint16_t)bits_get(reader, 16);
        self->round_trip_ms = (uint16_t)bits_get(reader, 16);
    }
    self->has_input = bits_get(reader, 1);
}
