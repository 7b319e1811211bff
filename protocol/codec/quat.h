/* Rotations as words. A packed one drops its largest component, which the others imply. */
#ifndef PROTOCOL_CODEC_QUAT_H
#define PROTOCOL_CODEC_QUAT_H

#include "protocol/codec/bits.h"

#include <tickwire/schema.h>

/* Bits for each of three components, so that all four are within `precision`. Zero if they would
 * not fit one word: such a quaternion travels exactly. */
unsigned quat_component_width(double precision);

/* Normalises the quaternion, or makes it the identity if that is impossible. False if it was
 * invalid. All zeros is valid, since a field that was never set looks so. A length within 0.001 of
 * one is valid too, and is normalised only if `always`. */
bool quat_sanitise(tw_quat *value, bool always);

/* Into 2 + 3 * `width` bits, of which zero is the identity. The sign of the whole may flip. */
uint64_t quat_pack(tw_quat value, unsigned width);
tw_quat quat_unpack(uint64_t packed, unsigned width);

/* Like quat_pack, with the same largest error. It prefers even parts, which are cheaper to send. */
uint64_t quat_pack_coarsely(tw_quat value, unsigned width);

/* The steps of the `index`th part after the largest, from 1 to 3. */
static inline int64_t quat_packed_part(uint64_t packed, unsigned width, unsigned index)
{
    return (int64_t)bits_unzigzag(bits_low(packed >> (2 + (index - 1) * width), width));
}

static inline uint64_t quat_pack_part(int64_t steps, unsigned width, unsigned index)
{
    return bits_low(bits_zigzag((uint64_t)steps), width) << (2 + (index - 1) * width);
}

void quat_to_words(tw_quat value, uint64_t words[2]);
tw_quat quat_from_words(const uint64_t words[2]);

#endif
