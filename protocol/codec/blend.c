#include "protocol/codec/blend.h"

#include "protocol/codec/quat.h"

#include <math.h>

static tw_quat rotation_in(const leaf *self, const void *data)
{
    tw_value value;
    leaf_read(self, data, &value);
    return value.as.quat;
}

static double real_in(const leaf *self, const void *data)
{
    double value;
    leaf_read_real(self, data, &value);
    return value;
}

blend_delta blend_delta_between(const leaf *self, const void *from, const void *to)
{
    if (self->type == TW_QUAT) {
        tw_quat a = rotation_in(self, from);
        tw_quat b = rotation_in(self, to);
        /* A quaternion and its negative are one rotation: take the nearer. */
        double side = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w < 0 ? -1 : 1;
        return (blend_delta){ { side * b.x - a.x, side * b.y - a.y, side * b.z - a.z,
                                side * b.w - a.w } };
    }
    if (self->type != TW_F32 && self->type != TW_F64)
        return (blend_delta){ 0 };
    double way = real_in(self, to) - real_in(self, from);
    return (blend_delta){ { self->is_angle ? remainder(way, LEAF_TURN) : way } };
}

void blend_along(const leaf *self, void *data, const blend_delta *way, double share)
{
    const double *parts = way->parts;
    if (self->type == TW_QUAT) {
        tw_quat was = rotation_in(self, data);
        tw_quat now = { (float)(was.x + share * parts[0]), (float)(was.y + share * parts[1]),
                        (float)(was.z + share * parts[2]), (float)(was.w + share * parts[3]) };
        quat_sanitise(&now, true);
        memcpy((char *)data + self->offset, &now, sizeof now);
    } else if (parts[0] != 0 && share != 0) {
        double value = real_in(self, data) + share * parts[0];
        if (self->is_angle && self->kind != LEAF_EXACT)
            value -= LEAF_TURN * floor(value / LEAF_TURN);
        leaf_write_real(self, value, data);
    }
}

void blend_towards(const layout *shape, void *data, const void *to, double share)
{
    for (uint32_t i = 0; i < shape->leaves.count; i++) {
        const leaf *each = &shape->leaves.items[i];
        blend_delta way = blend_delta_between(each, data, to);
        blend_along(each, data, &way, share);
    }
}

void blend_store(const layout *shape, const uint64_t *block, double elapsed, void *data)
{
    double whole = floor(elapsed);
    layout_store(shape, block, (uint64_t)(int64_t)whole, data);
    for (uint32_t i = 0; elapsed > whole && i < shape->leaves.count; i++) {
        const leaf *each = &shape->leaves.items[i];
        if (each->kind != LEAF_TRAJECTORY)
            continue;
        double steps =
            (double)(int64_t)block[each->word + TRAJECTORY_RATE] / (1 << TRAJECTORY_STEP_BITS);
        blend_along(each, data, &(blend_delta){ { steps * each->range.real.step } },
                    elapsed - whole);
    }
}
