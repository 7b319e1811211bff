#include "tests/sim/random/atom.h"

#include "tests/sim/random/dice.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define TURN 6.283185307179586
#define QUAT_ROUNDING 1e-6
#define NOT_UTF8 "\xff"

static bool has_range(const atom *self)
{
    return self->field->min < self->field->max;
}

static bool wraps(const atom *self)
{
    return self->field->as == TW_ANGLE && self->field->precision > 0;
}

static bool is_signed(const atom *self)
{
    return self->field->type >= TW_I8 && self->field->type <= TW_I64;
}

double atom_real(const atom *self, const void *data)
{
    const void *at = (const char *)data + self->offset;
    return self->field->type == TW_F32 ? *(const float *)at : *(const double *)at;
}

void atom_set_real(const atom *self, void *data, double value)
{
    void *at = (char *)data + self->offset;
    if (self->field->type == TW_F32)
        *(float *)at = (float)value;
    else
        *(double *)at = value;
}

/* Near enough, for comparing with a range. */
static double integer_at(const atom *self, const void *at)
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

static void set_integer(const atom *self, void *at, uint64_t bits)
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

static uint64_t draw_integer(const atom *self, uint64_t *dice, bool bad)
{
    const tw_field *field = self->field;
    if (field->type == TW_BOOL)
        return random_below(dice, 2);
    if (has_range(self) && !bad) {
        double between = floor(random_between(dice, field->min, field->max));
        return (uint64_t)(int64_t)PICK(dice, double, field->min, field->max, between, between);
    }
    uint64_t sign = (uint64_t)1 << (8 * self->size - 1);
    uint64_t any = random_next(dice);
    uint64_t small = any >> random_below(dice, 64);
    return PICK(dice, uint64_t, 0, 1, UINT64_MAX, sign, sign - 1, any, small, small, 0 - small);
}

static double draw_real(const atom *self, uint64_t *dice, bool bad)
{
    const tw_field *field = self->field;
    double unit = random_between(dice, -1, 1);
    if (wraps(self))
        return bad ? NAN : PICK(dice, double, 0, TURN, -1e-9, unit, unit *TURN, unit * 1000);
    if (bad)
        return PICK(dice, double, NAN, INFINITY, -INFINITY, unit * 1e30, field->max + 1);
    if (has_range(self)) {
        double between = field->min + fabs(unit) * (field->max - field->min);
        return PICK(dice, double, field->min, field->max, between, between, between);
    }
    if (field->precision > 0)
        return unit * field->precision * PICK(dice, double, 0, 2, 100, 1e4, 1e4, 1e7, 1e12);
    return unit * PICK(dice, double, 0, 1e-42, 1, 1000, FLT_MAX);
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

static void draw_quat(uint64_t *dice, bool bad, float *parts)
{
    bool ties = one_in(dice, 3); /* between components, for the place of the largest */
    for (int i = 0; i < 4; i++)
        parts[i] = ties ? PICK(dice, float, -1, 0, 1) : (float)random_between(dice, -1, 1);
    normalise(parts);
    float scale = bad ? PICK(dice, float, 0, 0.5F, 1e20F, NAN) : 1;
    for (int i = 0; i < 4; i++)
        parts[i] *= scale;
}

/* What follows the NUL is left as it was, as strcpy leaves it. */
static void draw_string(const atom *self, uint64_t *dice, bool bad, char *text)
{
    if (bad && one_in(dice, 2)) {
        memset(text, 'x', self->size);
        return;
    }
    size_t length = 0;
    for (size_t room = random_below(dice, self->size);;) {
        const char *next = PICK(dice, const char *, "a", "Z", "\n", "é", "語", "🎲");
        next = bad && one_in(dice, 4) ? NOT_UTF8 : next;
        if (length + strlen(next) > room)
            break;
        while (*next)
            text[length++] = *next++;
    }
    text[length] = '\0';
}

void atom_draw(const atom *self, uint64_t *dice, bool may_be_bad, void *data)
{
    void *at = (char *)data + self->offset;
    bool bad = may_be_bad && one_in(dice, 8);
    if (atom_is_real(self))
        atom_set_real(self, data, draw_real(self, dice, bad));
    else if (self->field->type == TW_QUAT)
        draw_quat(dice, bad, at);
    else if (self->field->type == TW_STRING)
        draw_string(self, dice, bad, at);
    else
        set_integer(self, at, draw_integer(self, dice, bad));
}

static double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static double mend_real(const atom *self, double value)
{
    const tw_field *field = self->field;
    double limit = field->precision > 0    ? field->precision * 0x1p40
                   : field->type == TW_F32 ? FLT_MAX
                                           : DBL_MAX;
    value = isnan(value) ? 0 : value;
    return clamp(has_range(self) ? clamp(value, field->min, field->max) : value, -limit, limit);
}

void atom_mend(const atom *self, const void *given, void *expected)
{
    const tw_field *field = self->field;
    char *at =
        memcpy((char *)expected + self->offset, (const char *)given + self->offset, self->size);
    if (atom_is_real(self)) {
        atom_set_real(self, expected, mend_real(self, atom_real(self, given)));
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

double atom_distance(const atom *self, const void *data, const void *other)
{
    const void *a = (const char *)data + self->offset;
    const void *b = (const char *)other + self->offset;
    double precision = self->field->precision;
    if (self->field->type == TW_QUAT)
        return quat_distance(a, b) / fmax(precision, QUAT_ROUNDING);
    if (precision == 0)
        return memcmp(a, b, self->size) == 0 ? 0 : INFINITY;
    double apart = atom_real(self, data) - atom_real(self, other);
    return isnan(apart) ? INFINITY : fabs(wraps(self) ? remainder(apart, TURN) : apart) / precision;
}

bool atom_is_zero(const atom *self, const void *data)
{
    for (uint32_t i = 0; i < self->size; i++)
        if (((const char *)data)[self->offset + i])
            return false;
    return true;
}
