/* A trajectory takes one of three forms:
 *
 *     1   rate               A bend: from where the baseline was a tick ago, at a coarse rate.
 *     01  steps              At rest, on a whole step.
 *     00  grain rate  grain error
 *                            Any rate, and the error of a bend at that rate.
 *
 * A grain is the unit of the number after it. Without a baseline there is no bend and no first bit.
 */
#include "protocol/codec/trajectory_code.h"

#include "protocol/codec/leaf.h"

enum { STEP = TRAJECTORY_STEP_BITS, COARSE = TRAJECTORY_COARSE_BITS };

/* The bits to expect in each number, counted in the finest unit. */
enum { ORDER_RATE = 10, ORDER_FRESH_RATE = 13, ORDER_REST = 13, ORDER_ERROR = 11 };

enum error_grain { GRAIN_NONE, GRAIN_COARSE, GRAIN_STEP, GRAIN_FINE };

static bool is_multiple(uint64_t value, unsigned grain_bits)
{
    return bits_low(value, grain_bits) == 0;
}

static void put_difference(bit_writer *writer, uint64_t difference, unsigned grain_bits,
                           unsigned order)
{
    assert(is_multiple(difference, grain_bits) && order >= grain_bits);
    bits_put_number(writer, bits_zigzag(difference) >> grain_bits, order - grain_bits);
}

static uint64_t get_difference(bit_reader *reader, unsigned grain_bits, unsigned order)
{
    return bits_unzigzag(bits_get_number(reader, order - grain_bits)) << grain_bits;
}

static unsigned rate_order(trajectory_context context)
{
    return context.fresh ? ORDER_FRESH_RATE : ORDER_RATE;
}

static unsigned value_order(trajectory_context context, unsigned usual)
{
    return context.fresh ? context.fresh_order + STEP : usual;
}

static uint64_t bend(trajectory_context context, uint64_t rate)
{
    return context.value - context.rate + rate;
}

static void put_general(bit_writer *writer, uint64_t value, uint64_t rate,
                        trajectory_context context)
{
    unsigned grain = is_multiple(rate, COARSE) ? COARSE : 0;
    bits_put(writer, grain == COARSE, 1);
    put_difference(writer, rate - bits_round(context.rate, grain), grain, rate_order(context));

    uint64_t predicted = bend(context, rate);
    unsigned order = value_order(context, ORDER_ERROR);
    if (value == predicted) {
        bits_put(writer, GRAIN_NONE, 2);
    } else if (is_multiple(value, STEP)) {
        bits_put(writer, GRAIN_STEP, 2);
        put_difference(writer, value - bits_round(predicted, STEP), STEP, order);
    } else if (is_multiple(value - predicted, COARSE)) {
        bits_put(writer, GRAIN_COARSE, 2);
        put_difference(writer, value - predicted, COARSE, order);
    } else {
        bits_put(writer, GRAIN_FINE, 2);
        put_difference(writer, value - predicted, 0, order);
    }
}

static void get_general(bit_reader *reader, uint64_t *words, trajectory_context context)
{
    unsigned grain = bits_get(reader, 1) ? COARSE : 0;
    uint64_t rate =
        bits_round(context.rate, grain) + get_difference(reader, grain, rate_order(context));

    uint64_t value = bend(context, rate);
    unsigned order = value_order(context, ORDER_ERROR);
    uint64_t error_grain = bits_get(reader, 2);
    if (error_grain == GRAIN_STEP)
        value = bits_round(value, STEP) + get_difference(reader, STEP, order);
    else if (error_grain != GRAIN_NONE)
        value += get_difference(reader, error_grain == GRAIN_COARSE ? COARSE : 0, order);

    words[TRAJECTORY_VALUE] = value;
    words[TRAJECTORY_RATE] = rate;
}

void trajectory_encode(bit_writer *writer, const uint64_t *words, trajectory_context context)
{
    uint64_t value = words[TRAJECTORY_VALUE];
    uint64_t rate = words[TRAJECTORY_RATE];
    if (!context.fresh) {
        bool bends = is_multiple(rate, COARSE) && value == bend(context, rate);
        bits_put(writer, bends, 1);
        if (bends) {
            put_difference(writer, rate - bits_round(context.rate, COARSE), COARSE, ORDER_RATE);
            return;
        }
    }

    bool rests = rate == 0 && is_multiple(value, STEP);
    bits_put(writer, rests, 1);
    if (rests)
        put_difference(writer, value - bits_round(context.value, STEP), STEP,
                       value_order(context, ORDER_REST));
    else
        put_general(writer, value, rate, context);
}

void trajectory_decode(bit_reader *reader, uint64_t *words, trajectory_context context)
{
    if (!context.fresh && bits_get(reader, 1)) {
        uint64_t rate =
            bits_round(context.rate, COARSE) + get_difference(reader, COARSE, ORDER_RATE);
        words[TRAJECTORY_VALUE] = bend(context, rate);
        words[TRAJECTORY_RATE] = rate;
    } else if (bits_get(reader, 1)) {
        words[TRAJECTORY_VALUE] = bits_round(context.value, STEP) +
                                  get_difference(reader, STEP, value_order(context, ORDER_REST));
        words[TRAJECTORY_RATE] = 0;
    } else {
        get_general(reader, words, context);
    }
}
