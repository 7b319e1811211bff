/*     trend 1 residuals                  The largest part is as predicted, and the others are even.
 *     trend 0 largest even residuals     Any other.
 *
 * Both ends must predict the same bits, so all of this is in integers. */
#include "protocol/codec/quat_code.h"

#include "protocol/codec/quat.h"

#include <stdlib.h>

/* All four parts, in steps, in the order w, x, y, z. */
typedef struct rotation {
    int64_t parts[4];
} rotation;

/* Rounded down. Below 2^52, a double holds the number exactly enough for its root. */
static int64_t square_root(int64_t number)
{
    assert(number < (int64_t)1 << 52);
    return number > 0 ? (int64_t)sqrt((double)number) : 0;
}

static int64_t dot(const rotation *a, const rotation *b)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < 4; i++)
        sum += a->parts[i] * b->parts[i];
    return sum;
}

/* The square of a unit quaternion's length. */
static int64_t unit_squared(unsigned width)
{
    int64_t most = ((int64_t)1 << (width - 1)) - 1;
    return 2 * most * most;
}

static rotation expand(uint64_t packed, unsigned width)
{
    rotation whole = { { 0 } };
    for (unsigned i = 1; i < 4; i++)
        whole.parts[(packed + i) % 4] = quat_packed_part(packed, width, i);
    whole.parts[packed % 4] = square_root(unit_squared(width) - dot(&whole, &whole));
    return whole;
}

/* Continues in a straight line, and scales that back to unit length. */
static rotation follow_trend(const leaf *self, const baseline *base, rotation from)
{
    assert(base->elapsed <= BASELINE_MAX_TREND_TICKS);
    rotation before = expand(base->previous[self->word], self->width);
    int64_t side = dot(&from, &before) < 0 ? -1 : 1;
    for (unsigned i = 0; i < 4; i++)
        from.parts[i] += (from.parts[i] - side * before.parts[i]) * (int64_t)base->elapsed;

    int64_t unit = square_root(unit_squared(self->width)), length = square_root(dot(&from, &from));
    for (unsigned i = 0; length && i < 4; i++)
        from.parts[i] = from.parts[i] * unit / length;
    return from;
}

static unsigned largest_of(const rotation *self)
{
    unsigned largest = 0;
    for (unsigned i = 1; i < 4; i++)
        if (llabs(self->parts[i]) > llabs(self->parts[largest]))
            largest = i;
    return largest;
}

/* The `index`th part after `largest`, from 1, with the sign that makes `largest` positive. */
static uint64_t predict_part(const rotation *self, unsigned largest, unsigned index, unsigned grain)
{
    int64_t part = self->parts[(largest + index) % 4];
    return bits_round((uint64_t)(self->parts[largest] < 0 ? -part : part), grain);
}

static residuals measure(const leaf *self, uint64_t packed, const rotation *guess, unsigned grain)
{
    residuals found = { 0 };
    for (unsigned i = 1; i < 4; i++)
        residuals_add(&found,
                      (uint64_t)quat_packed_part(packed, self->width, i) -
                          predict_part(guess, packed % 4, i, grain),
                      grain);
    return found;
}

void quat_encode(bit_writer *writer, const leaf *self, uint64_t packed, const baseline *base)
{
    bool even = true;
    for (unsigned i = 1; i < 4; i++)
        even &= quat_packed_part(packed, self->width, i) % 2 == 0;

    rotation guess = expand(base->block[self->word], self->width);
    residuals found = measure(self, packed, &guess, even);
    bool follows_trend = false;
    if (base->previous) {
        rotation turned = follow_trend(self, base, guess);
        residuals closer = measure(self, packed, &turned, even);
        follows_trend = closer.all < found.all;
        if (follows_trend) {
            guess = turned;
            found = closer;
        }
    }

    bool usual = even && largest_of(&guess) == packed % 4;
    bits_put(writer, follows_trend, 1);
    bits_put(writer, usual, 1);
    if (!usual) {
        bits_put(writer, packed, 2);
        bits_put(writer, even, 1);
    }
    residuals_put(writer, &found, residuals_expected_width(base));
}

uint64_t quat_decode(bit_reader *reader, const leaf *self, const baseline *base)
{
    rotation guess = expand(base->block[self->word], self->width);
    bool follows_trend = bits_get(reader, 1);
    reader->failed |= follows_trend && !base->previous;
    if (follows_trend && base->previous)
        guess = follow_trend(self, base, guess);
    bool usual = bits_get(reader, 1);
    unsigned largest = usual ? largest_of(&guess) : (unsigned)bits_get(reader, 2);
    bool even = usual || bits_get(reader, 1);

    unsigned width = residuals_get_width(reader, residuals_expected_width(base));
    uint64_t packed = largest;
    for (unsigned i = 1; i < 4; i++) {
        uint64_t part = predict_part(&guess, largest, i, even) + residuals_get(reader, width, even);
        packed |= quat_pack_part((int64_t)part, self->width, i);
    }
    return packed;
}
