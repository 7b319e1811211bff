/* Values between two ticks. Numbers with a fraction move in a line, angles and rotations go the
 * short way round, and all else keeps its earlier value. */
#ifndef PROTOCOL_CODEC_BLEND_H
#define PROTOCOL_CODEC_BLEND_H

#include "protocol/codec/layout.h"

/* The way from one value of a leaf to another. Only a rotation uses more than one part. */
typedef struct blend_delta {
    double parts[4];
} blend_delta;

/* `from`, `to` and `data` are whole structs. */
blend_delta blend_delta_between(const leaf *self, const void *from, const void *to);
void blend_along(const leaf *self, void *data, const blend_delta *way, double share);

/* Moves every leaf of `data` a share of the way to `to`. */
void blend_towards(const layout *shape, void *data, const void *to, double share);

/* As layout_store, for a time that may fall between ticks. */
void blend_store(const layout *shape, const uint64_t *block, double elapsed, void *data);

#endif
