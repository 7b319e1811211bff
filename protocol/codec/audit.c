#include "protocol/codec/audit.h"

#include "protocol/codec/event.h"

#include <float.h>

void audit_put_value(msgpack_packer *packer, const leaf *self, const void *data)
{
    tw_value value;
    leaf_read(self, data, &value);
    if (self->type == TW_F32)
        msgpack_pack_float(packer, (float)value.as.number);
    else if (self->type == TW_F64)
        msgpack_pack_double(packer, value.as.number);
    else if (self->type == TW_QUAT)
        event_put_quat(packer, value.as.quat);
    else if (self->type == TW_STRING)
        msgpack_pack_str_with_body(packer, (const char *)data + self->offset,
                                   (size_t)value.as.natural);
    else
        msgpack_pack_uint64(packer, value.as.natural);
}

static bool real_agrees(double expected, const leaf *self, double mirrored)
{
    if (self->is_angle && self->kind != LEAF_EXACT)
        return fabs(remainder(mirrored - expected, LEAF_TURN)) <=
               self->range.real.step + 4 * FLT_EPSILON;
    return fabs(mirrored - expected) <= self->range.real.step;
}

static bool quat_agrees(const double expected[4], const leaf *self, tw_quat mirrored)
{
    const double parts[] = { mirrored.x, mirrored.y, mirrored.z, mirrored.w };
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += parts[i] * expected[i];

    /* A quaternion and its negative are the same rotation. */
    for (int i = 0; i < 4; i++)
        if (!(fabs(copysign(1, dot) * parts[i] - expected[i]) <= self->range.real.step))
            return false;
    return true;
}

bool audit_value_agrees(const msgpack_object *expected, const leaf *self, const void *data)
{
    double reals[4];
    tw_value mirrored;
    leaf_read(self, data, &mirrored);
    switch (mirrored.type) {
    case TW_F64:
        return event_get_real(expected, reals) && real_agrees(reals[0], self, mirrored.as.number);
    case TW_QUAT:
        return event_get_quat(expected, reals) && quat_agrees(reals, self, mirrored.as.quat);
    case TW_STRING:
        return expected->type == MSGPACK_OBJECT_STR &&
               expected->via.str.size == mirrored.as.natural &&
               (!mirrored.as.natural ||
                memcmp(expected->via.str.ptr, (const char *)data + self->offset,
                       expected->via.str.size) == 0);
    default:
        return expected->type == MSGPACK_OBJECT_POSITIVE_INTEGER &&
               expected->via.u64 == mirrored.as.natural;
    }
}
