#include "protocol/codec/leaf.h"

#include "common/base/text.h"
#include "protocol/codec/bits.h"
#include "protocol/codec/quat.h"
#include "protocol/schema/description.h"

#include <float.h>

/* Steps either side of zero. With a trajectory's fraction they still fit a double exactly. */
#define MAX_STEPS 0x1p40
#define MAX_RADIANS 1e9

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static void set_integer_range(leaf *self, const tw_field *field)
{
    bool is_signed = scalar_is_signed(field->type);
    uint64_t all = field->type == TW_BOOL ? 1 : UINT64_MAX >> (64 - 8 * self->size);
    uint64_t low = is_signed ? ~(all >> 1) : 0;
    uint64_t high = is_signed ? all >> 1 : all;
    if (field->min < field->max) {
        low = is_signed ? (uint64_t)(int64_t)field->min : (uint64_t)field->min;
        high = is_signed ? (uint64_t)(int64_t)field->max : (uint64_t)field->max;
    }
    self->range.integer.low = low;
    self->range.integer.high = high;
    self->width = (uint8_t)bit_length(high - low);
}

/* Through a volatile, because GCC 12 drops a pair of such roundings when it vectorises them. */
static double as_float(double value)
{
    volatile float rounded = (float)value;
    return rounded;
}

static void set_real_range(leaf *self, const tw_field *field)
{
    double step = field->precision;
    double limit = field->type == TW_F32 ? FLT_MAX : DBL_MAX;
    double magnitude = field->min < field->max ? fmax(-field->min, field->max) : INFINITY;
    if (self->is_angle && step > 0) {
        /* A turn is a whole number of steps. The 1e-6 allows for a precision that was rounded. */
        step = LEAF_TURN / ceil(LEAF_TURN / step * (1 - 1e-6));
        limit = MAX_RADIANS;
        magnitude = LEAF_TURN - step;
    } else if (step > 0) {
        limit = step * MAX_STEPS;
    }

    double low = field->min < field->max ? clamp(field->min, -limit, limit) : -limit;
    double high = field->min < field->max ? clamp(field->max, -limit, limit) : limit;
    /* A float that was set to its own bound must count as within it. */
    self->range.real.low = field->type == TW_F32 ? as_float(low) : low;
    self->range.real.high = field->type == TW_F32 ? as_float(high) : high;
    self->range.real.step = step;
    self->range.real.steps_per_unit = step > 0 ? 1 / step : 0;
    if (step > 0 && magnitude <= limit)
        self->width = (uint8_t)bit_length((uint64_t)leaf_round(magnitude / step));
}

leaf leaf_make(const tw_field *field)
{
    leaf result = { .type = (uint8_t)field->type,
                    .size = description_element_size(field),
                    .width = 64 };
    if (field->type == TW_STRING) {
        result.kind = LEAF_STRING;
    } else if (field->type == TW_QUAT) {
        result.width = (uint8_t)quat_component_width(field->precision);
        result.kind = result.width ? LEAF_QUAT : LEAF_EXACT_QUAT;
        result.range.real.step = result.width ? field->precision : 0;
    } else if (scalar_is_real(field->type)) {
        result.kind = field->motion == TW_LINEAR ? LEAF_TRAJECTORY
                      : field->precision > 0     ? LEAF_QUANTISED
                                                 : LEAF_EXACT;
        result.is_angle = field->as == TW_ANGLE;
        set_real_range(&result, field);
    } else {
        result.kind = field->as == TW_ENTITY ? LEAF_ENTITY : LEAF_INTEGER;
        set_integer_range(&result, field);
    }
    return result;
}

double leaf_sanitise_real(const leaf *self, double value)
{
    return clamp(isnan(value) ? 0 : value, self->range.real.low, self->range.real.high);
}

static bool read_integer(const leaf *self, const void *data, uint64_t *value)
{
    uint64_t given = scalar_load((const char *)data + self->offset, self->type, self->size);
    *value = leaf_clamp_integer(self, given);
    return *value == given;
}

static uint64_t count_in(const leaf *count, const void *data)
{
    uint64_t value;
    read_integer(count, data, &value);
    return value;
}

bool leaf_is_in_use(const leaf *self, const void *data)
{
    for (; self->count_distance; self -= self->count_distance)
        if (self->index >= count_in(self - self->count_distance, data))
            return false;
    return true;
}

bool leaf_is_sent(const leaf *self, const uint64_t *block)
{
    for (; self->count_distance; self -= self->count_distance) {
        const leaf *count = self - self->count_distance;
        if (count->held != HELD_LOCAL_COUNT &&
            self->index >= leaf_clamp_integer(count, block[count->word]))
            return false;
    }
    return true;
}

bool leaf_has_same_counts(const leaf *self, const void *data, const void *other)
{
    while (self->count_distance) {
        self -= self->count_distance;
        if (count_in(self, data) != count_in(self, other))
            return false;
    }
    return true;
}

static void read_unused(const leaf *self, tw_value *value)
{
    if (scalar_is_real(self->type))
        *value = (tw_value){ TW_F64, .as.number = leaf_sanitise_real(self, 0) };
    else if (self->type == TW_QUAT)
        *value = (tw_value){ TW_QUAT, .as.quat.w = 1 };
    else if (self->type == TW_STRING)
        *value = (tw_value){ TW_STRING, .as.natural = 0 };
    else
        *value = (tw_value){ TW_U64, .as.natural = leaf_clamp_integer(self, 0) };
}

bool leaf_read(const leaf *self, const void *data, tw_value *value)
{
    if (self->count_distance && !leaf_is_in_use(self, data)) {
        read_unused(self, value);
        return true;
    }
    const char *at = (const char *)data + self->offset;
    switch (self->type) {
    case TW_F32:
    case TW_F64:
        value->type = TW_F64;
        return leaf_read_real(self, data, &value->as.number);
    case TW_QUAT:
        value->type = TW_QUAT;
        memcpy(&value->as.quat, at, sizeof(tw_quat));
        return quat_sanitise(&value->as.quat, self->kind == LEAF_QUAT);
    case TW_STRING:
        value->type = TW_STRING;
        value->as.natural = text_valid_length(at, self->size - 1);
        return at[value->as.natural] == '\0';
    default:
        value->type = TW_U64;
        return read_integer(self, data, &value->as.natural);
    }
}

/* Takes an angle modulo one turn, and leaves any other value as it is. */
static int64_t wrap(const leaf *self, int64_t parts, int64_t parts_per_step)
{
    if (!self->is_angle)
        return parts;
    int64_t turn = leaf_round(LEAF_TURN * self->range.real.steps_per_unit) * parts_per_step;
    return (parts % turn + turn) % turn;
}

static uint64_t quantise(const leaf *self, double value)
{
    return (uint64_t)wrap(self, leaf_round(value * self->range.real.steps_per_unit), 1);
}

static double dequantise(const leaf *self, uint64_t word, int64_t parts_per_step)
{
    int64_t parts = wrap(self, (int64_t)word, parts_per_step);
    return (double)parts / (double)parts_per_step * self->range.real.step;
}

bool leaf_capture(const leaf *self, const void *data, uint64_t *block)
{
    uint64_t *words = block + self->word;
    if (self->count_distance && !leaf_is_in_use(self, data)) {
        memset(words, 0, leaf_word_count(self) * sizeof *words);
        return true;
    }
    if (self->kind == LEAF_INTEGER || self->kind == LEAF_ENTITY)
        return read_integer(self, data, words);

    tw_value value = { 0 };
    bool is_valid = leaf_read(self, data, &value);
    switch (self->kind) {
    case LEAF_EXACT:
        words[0] = scalar_word_of_real(self->type, value.as.number);
        break;
    case LEAF_QUANTISED:
        words[0] = quantise(self, value.as.number);
        break;
    case LEAF_TRAJECTORY:
        words[TRAJECTORY_VALUE] = quantise(self, value.as.number) << TRAJECTORY_STEP_BITS;
        words[TRAJECTORY_RATE] = 0;
        break;
    case LEAF_QUAT:
        words[0] = quat_pack(value.as.quat, self->width);
        break;
    case LEAF_EXACT_QUAT:
        quat_to_words(value.as.quat, words);
        break;
    default:
        memset(words, 0, leaf_word_count(self) * sizeof *words);
        memcpy(words, (const char *)data + self->offset, (size_t)value.as.natural);
    }
    return is_valid;
}

void leaf_write_real(const leaf *self, double value, void *data)
{
    scalar_store((char *)data + self->offset, self->size,
                 scalar_word_of_real(self->type, leaf_sanitise_real(self, value)));
}

static void store_quat(tw_quat value, void *at)
{
    quat_sanitise(&value, false);
    memcpy(at, &value, sizeof value);
}

void leaf_store(const leaf *self, const uint64_t *block, uint64_t elapsed, void *data)
{
    const uint64_t *words = block + self->word;
    char *at = (char *)data + self->offset;
    if (self->count_distance && !leaf_is_sent(self, block)) {
        memset(at, 0, self->size);
        return;
    }
    switch (self->kind) {
    case LEAF_EXACT:
        leaf_write_real(self, scalar_real_of_word(self->type, words[0]), data);
        break;
    case LEAF_QUANTISED:
        leaf_write_real(self, dequantise(self, words[0], 1), data);
        break;
    case LEAF_TRAJECTORY:
        leaf_write_real(
            self, dequantise(self, trajectory_at(words, elapsed), 1 << TRAJECTORY_STEP_BITS), data);
        break;
    case LEAF_QUAT:
        store_quat(quat_unpack(words[0], self->width), at);
        break;
    case LEAF_EXACT_QUAT:
        store_quat(quat_from_words(words), at);
        break;
    case LEAF_STRING:
        memset(at, 0, self->size);
        memcpy(at, words, text_valid_length((const char *)words, self->size - 1));
        break;
    default:
        scalar_store(at, self->size, leaf_clamp_integer(self, words[0]));
    }
}
