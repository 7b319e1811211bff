#include "protocol/codec/audit.h"

#include <float.h>
#include <math.h>

void audit_put_value(msgpack_packer *packer, const leaf *self, const void *data)
{
    tw_value value;
    leaf_read(self, data, &value);
    switch (self->type) {
    case TW_F32:
        msgpack_pack_float(packer, (float)value.as.number);
        break;
    case TW_F64:
        msgpack_pack_double(packer, value.as.number);
        break;
    case TW_QUAT:
        msgpack_pack_array(packer, 4);
        msgpack_pack_float(packer, value.as.quat.x);
        msgpack_pack_float(packer, value.as.quat.y);
        msgpack_pack_float(packer, value.as.quat.z);
        msgpack_pack_float(packer, value.as.quat.w);
        break;
    case TW_STRING:
        msgpack_pack_str_with_body(packer, (const char *)data + self->offset, value.as.natural);
        break;
    default:
        msgpack_pack_uint64(packer, value.as.natural);
    }
}

static double real_of(const msgpack_object *object)
{
    bool real = object->type == MSGPACK_OBJECT_FLOAT32 || object->type == MSGPACK_OBJECT_FLOAT64;
    return real ? object->via.f64 : NAN;
}

static bool real_agrees(double truth, const leaf *self, double shown)
{
    if (self->is_angle && self->kind != LEAF_EXACT)
        return fabs(remainder(shown - truth, LEAF_TURN)) <= self->range.real.step + 4 * FLT_EPSILON;
    return fabs(shown - truth) <= self->range.real.step;
}

static bool quat_agrees(const msgpack_object *truth, const leaf *self, tw_quat shown)
{
    if (truth->type != MSGPACK_OBJECT_ARRAY || truth->via.array.size != 4)
        return false;
    const double parts[] = { shown.x, shown.y, shown.z, shown.w };
    double dot = 0;
    for (int i = 0; i < 4; i++)
        dot += parts[i] * real_of(&truth->via.array.ptr[i]);

    /* A quaternion and its negative are one rotation. */
    for (int i = 0; i < 4; i++)
        if (!(fabs(copysign(1, dot) * parts[i] - real_of(&truth->via.array.ptr[i])) <=
              self->range.real.step))
            return false;
    return true;
}

bool audit_value_agrees(const msgpack_object *truth, const leaf *self, const void *data)
{
    tw_value shown;
    leaf_read(self, data, &shown);
    switch (shown.type) {
    case TW_F64:
        return real_agrees(real_of(truth), self, shown.as.number);
    case TW_QUAT:
        return quat_agrees(truth, self, shown.as.quat);
    case TW_STRING:
        return truth->type == MSGPACK_OBJECT_STR && truth->via.str.size == shown.as.natural &&
               (!shown.as.natural || memcmp(truth->via.str.ptr, (const char *)data + self->offset,
                                            shown.as.natural) == 0);
    default:
        return truth->type == MSGPACK_OBJECT_POSITIVE_INTEGER && truth->via.u64 == shown.as.natural;
    }
}
