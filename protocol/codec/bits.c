#include "protocol/codec/bits.h"

void bits_put_wide(bit_writer *writer, uint64_t value, unsigned width)
{
    assert(width <= 64);
    if (width > BITS_AT_ONCE) {
        bits_put(writer, value, 32);
        value >>= 32;
        width -= 32;
    }
    bits_put(writer, value, width);
}

/* At least the next BITS_AT_ONCE bits. */
BITS_INLINE uint64_t peek(const bit_reader *reader)
{
    assert(reader->failed || reader->count <= reader->size * 8);
    size_t first = reader->count / 8;
    uint64_t word = 0;
    if (first + 8 <= reader->size)
        word = le_load_64(reader->bytes + first);
    else
        for (size_t i = first; i < reader->size; i++)
            word |= (uint64_t)reader->bytes[i] << 8 * (i - first);
    return word >> reader->count % 8;
}

static void skip(bit_reader *reader, unsigned width)
{
    reader->count += width;
    reader->failed |= reader->count > reader->size * 8;
}

BITS_INLINE uint64_t read_bits(bit_reader *reader, unsigned width)
{
    uint64_t value = bits_low(peek(reader), width);
    skip(reader, width);
    return value;
}

uint64_t bits_get(bit_reader *reader, unsigned width)
{
    assert(width <= 64);
    if (width <= BITS_AT_ONCE)
        return read_bits(reader, width);
    uint64_t low = read_bits(reader, 32);
    return low | read_bits(reader, width - 32) << 32;
}

void bits_skip(bit_reader *reader, uint64_t count)
{
    if (reader->failed || count > reader->size * 8 - reader->count)
        reader->failed = true;
    else
        reader->count += (size_t)count;
}

uint64_t bits_get_near(bit_reader *reader, uint64_t near, unsigned width)
{
    assert(width > 0 && width < 64);
    uint64_t half = (uint64_t)1 << (width - 1);
    return near + bits_low(bits_get(reader, width) - near + half, width) - half;
}

void bits_put_long_number(bit_writer *writer, uint64_t value, unsigned order)
{
    unsigned excess = bit_length(value >> order);
    unsigned width = order + excess - (excess > 0);

    bits_put_wide(writer, 0, excess);
    bits_put(writer, 1, 1);
    bits_put_wide(writer, value, width);
}

uint64_t bits_get_number(bit_reader *reader, unsigned order)
{
    assert(order < 64);
    unsigned excess = 0;
    uint64_t ahead = bits_low(peek(reader), BITS_AT_ONCE);
    if (ahead && order + 2 * bit_lowest(ahead) < BITS_AT_ONCE) {
        excess = bit_lowest(ahead);
        unsigned width = order + excess - (excess > 0);
        skip(reader, excess + 1 + width);
        return (uint64_t)(excess > 0) << width | bits_low(ahead >> (excess + 1), width);
    }
    if (!ahead) {
        excess = BITS_AT_ONCE;
        read_bits(reader, BITS_AT_ONCE);
        ahead = peek(reader) | 1 << 16;
    }
    unsigned zeros = bit_lowest(ahead);
    read_bits(reader, zeros + 1);
    excess += zeros;
    if (order + excess > 64) {
        reader->failed = true;
        return 0;
    }
    if (!excess)
        return bits_get(reader, order);
    unsigned width = order + excess - 1;
    return (uint64_t)1 << width | bits_get(reader, width);
}

unsigned bits_get_rank(bit_reader *reader, unsigned count)
{
    assert(count > 0 && count <= BITS_AT_ONCE);
    unsigned rank = bit_lowest(peek(reader) | (uint64_t)1 << (count - 1));
    skip(reader, rank + (rank + 1 < count));
    return rank;
}

bool bits_at_end(const bit_reader *reader)
{
    return reader->count + 8 > reader->size * 8 && peek(reader) == 0;
}
