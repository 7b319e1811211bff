/* Interpolates between two ticks. Floats and doubles move linearly, angles and rotations take the
 * shorter arc, and all other values keep their earlier value. So does a list whose length changes,
 * because its elements may have moved to other places. */
#ifndef PROTOCOL_CODEC_BLEND_H
#define PROTOCOL_CODEC_BLEND_H

#include "protocol/codec/layout.h"

/* The difference between two values of a leaf. Only a rotation uses more than one part. */
typedef struct blend_delta {
    double parts[4];
} blend_delta;

/* `from`, `to` and `data` are whole structs. */
blend_delta blend_delta_between(const leaf *self, const void *from, const void *to);
void blend_along(const leaf *self, void *data, const blend_delta *delta, double fraction);

/* Moves every leaf of `data` by `fraction` of the distance to `to`. */
void blend_towards(const layout *fields, void *data, const void *to, double fraction);

/* As layout_store, for a time that may fall between ticks. */
void blend_store(const layout *fields, const uint64_t *block, double elapsed, void *data);

#endif
