/* Converts between the server's words and a client's struct from another version of the game, by
 * the rules of saves. A save keeps a value that does not fit. Here the nearest that fits is used.
 *
 * These take a leaf that is not HELD_SAME, and return false if its value did not fit. */
#ifndef PROTOCOL_CODEC_CONVERSION_H
#define PROTOCOL_CODEC_CONVERSION_H

#include "protocol/codec/leaf.h"

/* As leaf_store and leaf_capture. */
bool conversion_store(const leaf *self, const uint64_t *block, uint64_t elapsed, void *data);
bool conversion_capture(const leaf *self, const void *data, uint64_t *block);

#endif
