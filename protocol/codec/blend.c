#include "protocol/codec/blend.h"

#include "protocol/codec/quat.h"

static tw_quat rotation_of(const leaf *self, const void *data)
{
    tw_value value;
    leaf_read(self, data, &value);
    return value.as.quat;
}

static double real_of(const leaf *self, const void *data)
{
    double value;
    leaf_read_real(self, data, &value);
    return value;
}

/* A client may hold the server's integer as a float, or its float as an integer. */
static bool blends(const leaf *self, const void *data)
{
    return self->kind > LEAF_ENTITY && (scalar_is_real(self->type) || self->type == TW_QUAT) &&
           (!self->count_distance || leaf_is_in_use(self, data));
}

blend_delta blend_delta_between(const leaf *self, const void *from, const void *to)
{
    if (!blends(self, from) || (self->count_distance && !leaf_has_same_counts(self, from, to)))
        return (blend_delta){ 0 };
    if (self->type == TW_QUAT) {
        tw_quat a = rotation_of(self, from);
        tw_quat b = rotation_of(self, to);
        /* A quaternion and its negative are one rotation: take the nearer. */
        double side = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1 : 1;
        return (blend_delta){ { side * b.x - a.x, side * b.y - a.y, side * b.z - a.z,
                                side * b.w - a.w } };
    }
    double delta = real_of(self, to) - real_of(self, from);
    return (blend_delta){ { self->is_angle ? remainder(delta, LEAF_TURN) : delta } };
}

void blend_along(const leaf *self, void *data, const blend_delta *delta, double fraction)
{
    const double *parts = delta->parts;
    if (!blends(self, data))
        return;
    if (self->type == TW_QUAT) {
        tw_quat was = rotation_of(self, data);
        tw_quat now = { (float)(was.x + fraction * parts[0]), (float)(was.y + fraction * parts[1]),
                        (float)(was.z + fraction * parts[2]),
                        (float)(was.w + fraction * parts[3]) };
        quat_sanitise(&now, true);
        memcpy((char *)data + self->offset, &now, sizeof now);
    } else if (parts[0] != 0 && fraction != 0) {
        double value = real_of(self, data) + fraction * parts[0];
        if (self->is_angle && self->kind != LEAF_EXACT)
            value -= LEAF_TURN * floor(value / LEAF_TURN);
        leaf_write_real(self, value, data);
    }
}

void blend_towards(const layout *fields, void *data, const void *to, double fraction)
{
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        blend_delta delta = blend_delta_between(each, data, to);
        blend_along(each, data, &delta, fraction);
    }
}

void blend_store(const layout *fields, const uint64_t *block, double elapsed, void *data)
{
    double whole = floor(elapsed), fraction = elapsed - whole;
    uint64_t ticks = (uint64_t)(int64_t)whole;
    for (uint32_t i = 0; i < fields->leaves.count; i++) {
        const leaf *each = &fields->leaves.items[i];
        if (each->kind != LEAF_TRAJECTORY) {
            layout_store_leaf(each, block, ticks, data);
            continue;
        }
        const uint64_t *words = block + each->word;
        double unit = each->range.real.step / (1 << TRAJECTORY_STEP_BITS);
        double rate = (double)(int64_t)words[TRAJECTORY_RATE] * unit;
        if (each->is_angle || each->held != HELD_SAME) { /* an angle wraps, in integers */
            layout_store_leaf(each, block, ticks, data);
            blend_along(each, data, &(blend_delta){ { rate } }, fraction);
        } else {
            double start = (double)(int64_t)trajectory_at(words, ticks) * unit;
            leaf_write_real(each, start + rate * fraction, data);
        }
    }
}
