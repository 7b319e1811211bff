#include "tests/simulation/model_leaf.h"

#include "tests/simulation/draw.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TURN 6.283185307179586
#define QUAT_ROUNDING 1e-6
#define NOT_UTF8 "\xff"

static bool has_range(const model_leaf *self)
{
    return self->field->min < self->field->max;
}

static bool wraps(const model_leaf *self)
{
    return self->field->as == TW_ANGLE && self->field->precision > 0;
}

static bool is_signed(const model_leaf *self)
{
    return self->field->type >= TW_I8 && self->field->type <= TW_I64;
}

double model_leaf_real(const model_leaf *self, const void *data)
{
    const void *at = (const char *)data + self->offset;
    return self->field->type == TW_F32 ? *(const float *)at : *(const double *)at;
}

void model_leaf_set_real(const model_leaf *self, void *data, double value)
{
    void *at = (char *)data + self->offset;
    if (self->field->type == TW_F32)
        *(float *)at = (float)value;
    else
        *(double *)at = value;
}

/* Precise enough to compare with a range. */
static double integer_at(const model_leaf *self, const void *at)
{
    switch (self->size) {
    case 1:
        return is_signed(self) ? (double)*(const int8_t *)at : *(const uint8_t *)at;
    case 2:
        return is_signed(self) ? (double)*(const int16_t *)at : *(const uint16_t *)at;
    case 4:
        return is_signed(self) ? (double)*(const int32_t *)at : *(const uint32_t *)at;
    default:
        return is_signed(self) ? (double)*(const int64_t *)at : (double)*(const uint64_t *)at;
    }
}

bool model_leaf_is_used(const model_leaf *self, const void *data)
{
    const model_leaf *count = self - self->count_distance;
    return count == self || (model_leaf_is_used(count, data) &&
                             self->index < integer_at(count, (const char *)data + count->offset));
}

static void set_integer(const model_leaf *self, void *at, uint64_t bits)
{
    if (self->size == 1)
        *(uint8_t *)at = (uint8_t)bits;
    else if (self->size == 2)
        *(uint16_t *)at = (uint16_t)bits;
    else if (self->size == 4)
        *(uint32_t *)at = (uint32_t)bits;
    else
        *(uint64_t *)at = bits;
}

static uint64_t draw_integer(const model_leaf *self, uint64_t *rng, bool bad)
{
    const tw_field *field = self->field;
    if (field->type == TW_BOOL)
        return random_below(rng, 2);
    if (has_range(self) && !bad) {
        double between = floor(random_between(rng, field->min, field->max));
        return (uint64_t)(int64_t)PICK(rng, double, field->min, field->max, between, between);
    }
    uint64_t sign = (uint64_t)1 << (8 * self->size - 1);
    uint64_t any = random_next(rng);
    uint64_t small = any >> random_below(rng, 64);
    return PICK(rng, uint64_t, 0, 1, UINT64_MAX, sign, sign - 1, any, small, small, 0 - small);
}

static double draw_real(const model_leaf *self, uint64_t *rng, bool bad)
{
    const tw_field *field = self->field;
    double unit = random_between(rng, -1, 1);
    if (wraps(self))
        return bad ? NAN : PICK(rng, double, 0, TURN, -1e-9, unit, unit *TURN, unit * 1000);
    if (bad)
        return PICK(rng, double, NAN, INFINITY, -INFINITY, unit * 1e30, field->max + 1);
    if (has_range(self)) {
        double between = field->min + fabs(unit) * (field->max - field->min);
        return PICK(rng, double, field->min, field->max, between, between, between);
    }
    if (field->precision > 0)
        return unit * field->precision * PICK(rng, double, 0, 2, 100, 1e4, 1e4, 1e7, 1e12);
    return unit * PICK(rng, double, 0, 1e-42, 1, 1000, FLT_MAX);
}

static double length_of(const float *parts)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (double)parts[i] * parts[i];
    return sqrt(sum);
}

static void normalise(float *parts)
{
    double length = length_of(parts);
    for (int i = 0; i < 4; i++)
        parts[i] = length > 0 && isfinite(length) ? (float)(parts[i] / length) : (float)(i == 3);
}

static void draw_quat(uint64_t *rng, bool bad, float *parts)
{
    bool ties = one_in(rng, 3); /* several parts are equally large */
    for (int i = 0; i < 4; i++)
        parts[i] = ties ? PICK(rng, float, -1, 0, 1) : (float)random_between(rng, -1, 1);
    normalise(parts);
    float scale = bad ? PICK(rng, float, 0, 0.5F, 1e20F, NAN) : 1;
    for (int i = 0; i < 4; i++)
        parts[i] *= scale;
}

/* Like strcpy, this leaves the bytes after the NUL unchanged. */
static void draw_string(const model_leaf *self, uint64_t *rng, bool bad, char *text)
{
    if (bad && one_in(rng, 2)) {
        memset(text, 'x', self->size);
        return;
    }
    size_t length = 0;
    for (size_t capacity = random_below(rng, self->size);;) {
        const char *next = PICK(rng, const char *, "a", "Z", "\n", "é", "語", "🎲");
        next = bad && one_in(rng, 4) ? NOT_UTF8 : next;
        if (length + strlen(next) > capacity)
            break;
        while (*next)
            text[length++] = *next++;
    }
    text[length] = '\0';
}

void model_leaf_draw(const model_leaf *self, uint64_t *rng, bool may_be_bad, void *data)
{
    void *at = (char *)data + self->offset;
    bool bad = may_be_bad && one_in(rng, 8);
    if (model_leaf_is_real(self))
        model_leaf_set_real(self, data, draw_real(self, rng, bad));
    else if (self->field->type == TW_QUAT)
        draw_quat(rng, bad, at);
    else if (self->field->type == TW_STRING)
        draw_string(self, rng, bad, at);
    else
        set_integer(self, at, draw_integer(self, rng, bad));
}

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static double sanitise_real(const model_leaf *self, double value)
{
    const tw_field *field = self->field;
    double limit = field->precision > 0    ? field->precision * 0x1p40
                   : field->type == TW_F32 ? FLT_MAX
                                           : DBL_MAX;
    value = isnan(value) ? 0 : value;
    return clamp(has_range(self) ? clamp(value, field->min, field->max) : value, -limit, limit);
}

void model_leaf_sanitise(const model_leaf *self, const void *given, void *expected)
{
    const tw_field *field = self->field;
    char *at =
        memcpy((char *)expected + self->offset, (const char *)given + self->offset, self->size);
    if (model_leaf_is_real(self)) {
        model_leaf_set_real(self, expected, sanitise_real(self, model_leaf_real(self, given)));
    } else if (field->type == TW_QUAT) {
        normalise((float *)at);
    } else if (field->type == TW_STRING) {
        at[self->size - 1] = '\0';
        size_t length = strcspn(at, NOT_UTF8);
        memset(at + length, 0, self->size - length);
    } else if (has_range(self)) {
        double nearest = clamp(integer_at(self, at), field->min, field->max);
        set_integer(self, at, (uint64_t)(int64_t)nearest);
    }
}

/* A rotation and its negative are the same one. */
static double quat_distance(const float *a, const float *b)
{
    double same = 0;
    double opposite = 0;
    for (int i = 0; i < 4; i++) {
        same = fmax(same, fabs((double)a[i] - b[i]));
        opposite = fmax(opposite, fabs((double)a[i] + b[i]));
    }
    return isnan(length_of(a) + length_of(b)) ? INFINITY : fmin(same, opposite);
}

double model_leaf_distance(const model_leaf *self, const void *data, const void *other)
{
    const void *a = (const char *)data + self->offset;
    const void *b = (const char *)other + self->offset;
    double precision = self->field->precision;
    if (self->field->type == TW_QUAT)
        return quat_distance(a, b) / fmax(precision, QUAT_ROUNDING);
    if (precision == 0)
        return memcmp(a, b, self->size) == 0 ? 0 : INFINITY;
    double apart = model_leaf_real(self, data) - model_leaf_real(self, other);
    return isnan(apart) ? INFINITY : fabs(wraps(self) ? remainder(apart, TURN) : apart) / precision;
}

bool model_leaf_is_zero(const model_leaf *self, const void *data)
{
    for (uint32_t i = 0; i < self->size; i++)
        if (((const char *)data)[self->offset + i])
            return false;
    return true;
}
