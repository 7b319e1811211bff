/* Rotations as words. A packed one drops its largest component, which the others imply. */
#ifndef PROTOCOL_CODEC_QUAT_H
#define PROTOCOL_CODEC_QUAT_H

#include <tickwire/schema.h>

/* Bits for each of three components, so that all four are within `precision`. Zero if they would
 * not fit one word: such a quaternion travels exactly. */
unsigned quat_component_width(double precision);

/* Scales it to unit length, or else makes it the identity. False if that was needed, except for
 * all zeros, which is how a field that was never set looks. A length that is only a little off
 * is no fault, and is left alone unless `always`. */
bool quat_sanitise(tw_quat *value, bool always);

/* Into 2 + 3 * `width` bits, of which zero is the identity. The sign of the whole may flip. */
uint64_t quat_pack(tw_quat value, unsigned width);
tw_quat quat_unpack(uint64_t packed, unsigned width);

void quat_to_words(tw_quat value, uint64_t words[2]);
tw_quat quat_from_words(const uint64_t words[2]);

#endif
