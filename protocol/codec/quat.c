#include "protocol/codec/quat.h"

#include "protocol/codec/leaf.h"

/* No component but the largest can exceed this. */
#define MAX_SMALL_PART 0.7071067811865476

enum { MAX_WIDTH = 20 };

static double steps_per_unit(unsigned width)
{
    return (double)((1U << (width - 1)) - 1) / MAX_SMALL_PART;
}

unsigned quat_component_width(double precision)
{
    /* The implied component is off by up to three half-steps. */
    for (unsigned width = 4; width <= MAX_WIDTH; width++)
        if (2 / steps_per_unit(width) <= precision)
            return width;
    return 0;
}

static double length_of(tw_quat q)
{
    return sqrt((double)q.x * q.x + (double)q.y * q.y + (double)q.z * q.z + (double)q.w * q.w);
}

bool quat_sanitise(tw_quat *value, bool always)
{
    double length = length_of(*value);
    bool is_unit = fabs(length - 1) <= 1e-3;
    if (is_unit && !always)
        return true;
    if (length == 0 || !isfinite(length))
        *value = (tw_quat){ 0, 0, 0, 1 };
    else
        *value = (tw_quat){ (float)(value->x / length), (float)(value->y / length),
                            (float)(value->z / length), (float)(value->w / length) };
    return is_unit || length == 0;
}

/* Each part is a multiple of `grain` steps. One that rounds beyond the width comes out wrong. */
static uint64_t pack(tw_quat value, unsigned width, int64_t grain)
{
    const float parts[] = { value.w, value.x, value.y, value.z };
    unsigned largest = 0;
    for (unsigned i = 1; i < 4; i++)
        if (fabsf(parts[i]) > fabsf(parts[largest]))
            largest = i;

    double scale = copysign(steps_per_unit(width), parts[largest]) / (double)grain;
    uint64_t packed = largest;
    for (unsigned i = 1; i < 4; i++)
        packed |= quat_pack_part(leaf_round(parts[(largest + i) % 4] * scale) * grain, width, i);
    return packed;
}

uint64_t quat_pack(tw_quat value, unsigned width)
{
    return pack(value, width, 1);
}

tw_quat quat_unpack(uint64_t packed, unsigned width)
{
    float parts[4];
    unsigned largest = packed & 3;
    double rest = 1;
    for (unsigned i = 1; i < 4; i++) {
        double part = (double)quat_packed_part(packed, width, i) / steps_per_unit(width);
        parts[(largest + i) % 4] = (float)part;
        rest -= part * part;
    }
    parts[largest] = (float)sqrt(fmax(rest, 0));
    return (tw_quat){ .w = parts[0], .x = parts[1], .y = parts[2], .z = parts[3] };
}

uint64_t quat_pack_coarsely(tw_quat value, unsigned width)
{
    uint64_t coarse = pack(value, width, 2);
    tw_quat got = quat_unpack(coarse, width);
    float side = got.x * value.x + got.y * value.y + got.z * value.z + got.w * value.w < 0 ? -1 : 1;
    double allowed = 1.5 / steps_per_unit(width);
    bool is_near =
        fabsf(side * got.x - value.x) <= allowed && fabsf(side * got.y - value.y) <= allowed &&
        fabsf(side * got.z - value.z) <= allowed && fabsf(side * got.w - value.w) <= allowed;
    return is_near ? coarse : quat_pack(value, width);
}

void quat_to_words(tw_quat value, uint64_t words[2])
{
    uint32_t parts[4];
    memcpy(parts, &value, sizeof parts);
    words[0] = parts[0] | (uint64_t)parts[1] << 32;
    words[1] = parts[2] | (uint64_t)parts[3] << 32;
}

tw_quat quat_from_words(const uint64_t words[2])
{
    const uint32_t parts[] = { (uint32_t)words[0], (uint32_t)(words[0] >> 32), (uint32_t)words[1],
                               (uint32_t)(words[1] >> 32) };
    tw_quat value;
    memcpy(&value, parts, sizeof value);
    return value;
}
