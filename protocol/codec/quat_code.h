/* The adaptive coding of a packed quaternion that has a baseline: its three parts as differences
 * from the baseline's, or from where the baseline's trend has turned them since. */
#ifndef PROTOCOL_CODEC_QUAT_CODE_H
#define PROTOCOL_CODEC_QUAT_CODE_H

#include "protocol/codec/leaf.h"
#include "protocol/codec/residuals.h"

void quat_encode(bit_writer *writer, const leaf *self, uint64_t packed, const baseline *base);
uint64_t quat_decode(bit_reader *reader, const leaf *self, const baseline *base);

#endif
