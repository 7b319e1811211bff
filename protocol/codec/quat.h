/* Rotations as words. A packed one drops its largest component, which the others imply. */
#ifndef PROTOCOL_CODEC_QUAT_H
#define PROTOCOL_CODEC_QUAT_H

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

void quat_to_words(tw_quat value, uint64_t words[2]);
tw_quat quat_from_words(const uint64_t words[2]);

#endif
