/* A vector of stepped leaves is always points. One of trajectories starts with its form:
 *
 *     even points  residuals                 No rate, and on even steps. The form gives the trend.
 *     points       trend residuals           No rate, and on whole steps.
 *     bends        residuals                 New rates, from where the baseline was a tick ago.
 *     lines        grain residuals           Any new rates,
 *                  knee grain residuals      about when they began, and what is still off.
 *
 * A grain is the unit of the residuals after it. */
#include "protocol/codec/vector_code.h"

#include "common/base/array.h"

enum { STEP = TRAJECTORY_STEP_BITS, COARSE = TRAJECTORY_COARSE_BITS };

/* The widths to expect. That of an error is counted in the finest unit. */
enum { COARSE_RATE_WIDTH = 6, FINE_RATE_WIDTH = 13, ERROR_WIDTH = 9 };
enum { ORDER_KNEE = 1, MAX_KNEE = 32 };

typedef enum form { EVEN_TREND, EVEN_POINTS, POINTS, COARSE_BENDS, BENDS, LINES, FORM_COUNT } form;

/* The likeliest forms come first, and have the shortest codes. */
static const uint8_t fresh_forms[] = {
    POINTS, EVEN_POINTS, LINES, BENDS, COARSE_BENDS, EVEN_TREND
};
static const uint8_t still_forms[] = {
    EVEN_TREND, EVEN_POINTS, BENDS, POINTS, LINES, COARSE_BENDS
};
static const uint8_t moving_forms[] = {
    LINES, COARSE_BENDS, EVEN_POINTS, BENDS, POINTS, EVEN_TREND
};

typedef enum error_grain { GRAIN_NONE, GRAIN_COARSE, GRAIN_STEP, GRAIN_FINE } error_grain;

static const uint8_t error_grain_bits[] = { [GRAIN_COARSE] = COARSE, [GRAIN_STEP] = STEP, 0 };

static const uint64_t *old_words(const leaf *self, const baseline *base)
{
    static const uint64_t zeros[2];
    return base->block ? base->block + self->word : zeros;
}

static const uint8_t *likely_forms(const leaf_vector *self, const baseline *base)
{
    if (!base->block)
        return fresh_forms;
    uint64_t rates = 0;
    for (unsigned i = 0; i < self->count; i++)
        rates |= base->block[self->leaves[i]->word + TRAJECTORY_RATE];
    return rates ? moving_forms : still_forms;
}

BITS_INLINE void put_form(bit_writer *writer, form chosen, const uint8_t *likely)
{
    unsigned rank = 0;
    while (likely[rank] != chosen)
        rank++;
    bits_put_rank(writer, rank, FORM_COUNT);
}

static unsigned point_width(const leaf_vector *self, const baseline *base)
{
    return base->block ? residuals_expected_width(base) : leaf_fresh_order(self->leaves[0]) + 1;
}

BITS_INLINE uint64_t predict_point(const leaf *self, const baseline *base, bool follows_trend)
{
    const uint64_t *old = old_words(self, base);
    if (follows_trend)
        return old[0] + (old[0] - base->previous[self->word]) * base->elapsed;
    return self->kind == LEAF_TRAJECTORY ? trajectory_at(old, base->elapsed) : old[0];
}

BITS_INLINE void measure_points(residuals *found, const leaf_vector *self, const uint64_t *block,
                                const baseline *base, unsigned grain, bool follows_trend)
{
    residuals_clear(found);
    for (unsigned i = 0; i < self->count; i++) {
        uint64_t predicted = predict_point(self->leaves[i], base, follows_trend);
        residuals_add(found, block[self->leaves[i]->word] - bits_round(predicted, grain), grain);
    }
}

/* With a grain of two steps, the form says whether they follow the trend. Otherwise a bit does. */
BITS_INLINE void put_points(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                            const baseline *base, unsigned grain)
{
    residuals plain, with_trend;
    measure_points(&plain, self, block, base, grain, false);
    if (base->previous)
        measure_points(&with_trend, self, block, base, grain, true);
    bool follows_trend = base->previous && residuals_width(&with_trend) <= residuals_width(&plain);
    if (grain > STEP)
        put_form(writer, follows_trend ? EVEN_TREND : EVEN_POINTS, likely_forms(self, base));
    else if (base->block)
        bits_put(writer, follows_trend, 1);
    residuals_put(writer, follows_trend ? &with_trend : &plain, point_width(self, base));
}

static void get_points(bit_reader *reader, const leaf_vector *self, uint64_t *block,
                       const baseline *base, unsigned grain, bool follows_trend)
{
    if (follows_trend && !base->previous) {
        reader->failed = true;
        return;
    }
    unsigned width = residuals_get_width(reader, point_width(self, base));
    for (unsigned i = 0; i < self->count; i++) {
        const leaf *each = self->leaves[i];
        block[each->word] = bits_round(predict_point(each, base, follows_trend), grain) +
                            residuals_get(reader, width, grain);
        if (each->kind == LEAF_TRAJECTORY)
            block[each->word + TRAJECTORY_RATE] = 0;
    }
}

/* The value if the baseline's line had taken this rate `knee` + 1 ticks ago. */
static uint64_t bend(const uint64_t *old, const baseline *base, uint64_t rate, uint64_t knee)
{
    return trajectory_at(old, base->elapsed) + (rate - old[TRAJECTORY_RATE]) * (knee + 1);
}

static void put_rates(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                      const baseline *base, bool coarse)
{
    unsigned grain = coarse ? COARSE : 0;
    residuals found;
    residuals_clear(&found);
    for (unsigned i = 0; i < self->count; i++) {
        uint64_t old = old_words(self->leaves[i], base)[TRAJECTORY_RATE];
        uint64_t rate = block[self->leaves[i]->word + TRAJECTORY_RATE];
        residuals_add(&found, rate - bits_round(old, grain), grain);
    }
    residuals_put(writer, &found, coarse ? COARSE_RATE_WIDTH : FINE_RATE_WIDTH);
}

/* Also bends each line, a tick ago. */
static void get_rates(bit_reader *reader, const leaf_vector *self, uint64_t *block,
                      const baseline *base, bool coarse)
{
    unsigned grain = coarse ? COARSE : 0;
    unsigned width = residuals_get_width(reader, coarse ? COARSE_RATE_WIDTH : FINE_RATE_WIDTH);
    for (unsigned i = 0; i < self->count; i++) {
        const uint64_t *old = old_words(self->leaves[i], base);
        uint64_t *words = block + self->leaves[i]->word;
        words[TRAJECTORY_RATE] =
            bits_round(old[TRAJECTORY_RATE], grain) + residuals_get(reader, width, grain);
        words[TRAJECTORY_VALUE] = bend(old, base, words[TRAJECTORY_RATE], 0);
    }
}

/* The knee that leaves the least squared error. Under latency, a baseline is older than the last
 * bend or two. Only the writer computes this, so it need not be exact. */
static uint64_t find_knee(const leaf_vector *self, const uint64_t *block, const baseline *base)
{
    double squares = 0, products = 0;
    for (unsigned i = 0; i < self->count; i++) {
        const uint64_t *words = block + self->leaves[i]->word;
        const uint64_t *old = old_words(self->leaves[i], base);
        uint64_t error = words[TRAJECTORY_VALUE] - bend(old, base, words[TRAJECTORY_RATE], 0);
        double change = (double)(int64_t)(words[TRAJECTORY_RATE] - old[TRAJECTORY_RATE]);
        squares += change * change;
        products += change * (double)(int64_t)error;
    }
    bool helps = products > 0 && products < MAX_KNEE * squares;
    return helps ? (uint64_t)leaf_round(products / squares) : 0;
}

static unsigned error_width(const leaf_vector *self, const baseline *base, error_grain grain)
{
    return (base->block ? ERROR_WIDTH : point_width(self, base) + STEP) - error_grain_bits[grain];
}

static uint64_t error_origin(uint64_t bent, error_grain grain)
{
    return grain == GRAIN_STEP ? bits_round(bent, STEP) : bent;
}

static void put_errors(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                       const baseline *base)
{
    uint64_t knee = base->block ? find_knee(self, block, base) : 0;
    uint64_t bent[RESIDUALS_MAX], values = 0, errors = 0;
    for (unsigned i = 0; i < self->count; i++) {
        const uint64_t *words = block + self->leaves[i]->word;
        bent[i] = bend(old_words(self->leaves[i], base), base, words[TRAJECTORY_RATE], knee);
        values |= words[TRAJECTORY_VALUE];
        errors |= words[TRAJECTORY_VALUE] - bent[i];
    }
    error_grain grain = !errors                     ? GRAIN_NONE
                        : !bits_low(values, STEP)   ? GRAIN_STEP
                        : !bits_low(errors, COARSE) ? GRAIN_COARSE
                                                    : GRAIN_FINE;
    if (base->block)
        bits_put_number(writer, knee, ORDER_KNEE);
    bits_put(writer, grain, 2);
    if (grain == GRAIN_NONE)
        return;

    residuals found;
    residuals_clear(&found);
    for (unsigned i = 0; i < self->count; i++)
        residuals_add(&found, block[self->leaves[i]->word] - error_origin(bent[i], grain),
                      error_grain_bits[grain]);
    residuals_put(writer, &found, error_width(self, base, grain));
}

static void get_errors(bit_reader *reader, const leaf_vector *self, uint64_t *block,
                       const baseline *base)
{
    uint64_t knee = base->block ? bits_get_number(reader, ORDER_KNEE) : 0;
    error_grain grain = (error_grain)bits_get(reader, 2);
    unsigned width =
        grain == GRAIN_NONE ? 0 : residuals_get_width(reader, error_width(self, base, grain));
    for (unsigned i = 0; i < self->count; i++) {
        uint64_t *words = block + self->leaves[i]->word;
        uint64_t bent = bend(old_words(self->leaves[i], base), base, words[TRAJECTORY_RATE], knee);
        words[TRAJECTORY_VALUE] =
            error_origin(bent, grain) + residuals_get(reader, width, error_grain_bits[grain]);
    }
}

static void put_trajectories(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                             const baseline *base)
{
    /* The bitwise or of several numbers shows the grain that they share. */
    uint64_t values = 0, rates = 0, errors = 0;
    for (unsigned i = 0; i < self->count; i++) {
        const uint64_t *words = block + self->leaves[i]->word;
        values |= words[TRAJECTORY_VALUE];
        rates |= words[TRAJECTORY_RATE];
        errors |= words[TRAJECTORY_VALUE] -
                  bend(old_words(self->leaves[i], base), base, words[TRAJECTORY_RATE], 0);
    }
    if (!rates && !bits_low(values, STEP)) {
        bool even = !bits_low(values, STEP + 1);
        if (!even)
            put_form(writer, POINTS, likely_forms(self, base));
        put_points(writer, self, block, base, STEP + even);
        return;
    }
    bool coarse = !bits_low(rates, COARSE);
    put_form(writer, errors ? LINES : coarse ? COARSE_BENDS : BENDS, likely_forms(self, base));
    if (errors)
        bits_put(writer, coarse, 1);
    put_rates(writer, self, block, base, coarse);
    if (errors)
        put_errors(writer, self, block, base);
}

void vector_encode(bit_writer *writer, const leaf_vector *self, const uint64_t *block,
                   const baseline *base)
{
    if (self->leaves[0]->kind == LEAF_TRAJECTORY)
        put_trajectories(writer, self, block, base);
    else
        put_points(writer, self, block, base, 0);
}

void vector_decode(bit_reader *reader, const leaf_vector *self, uint64_t *block,
                   const baseline *base)
{
    bool is_linear = self->leaves[0]->kind == LEAF_TRAJECTORY;
    form chosen = is_linear ? likely_forms(self, base)[bits_get_rank(reader, FORM_COUNT)] : POINTS;
    switch (chosen) {
    case EVEN_TREND:
    case EVEN_POINTS:
        get_points(reader, self, block, base, STEP + 1, chosen == EVEN_TREND);
        break;
    case POINTS:
        get_points(reader, self, block, base, is_linear ? STEP : 0,
                   base->block && bits_get(reader, 1));
        break;
    case LINES:
        get_rates(reader, self, block, base, bits_get(reader, 1));
        get_errors(reader, self, block, base);
        break;
    default:
        get_rates(reader, self, block, base, chosen == COARSE_BENDS);
    }
}
