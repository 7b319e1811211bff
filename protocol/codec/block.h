/* Codes a component's block as its difference from an older one.
 *
 * One bit says whether any leaf differs. If so, the leaves split into up to eight groups, each
 * coded the same way, down to single leaves. So one changed element of a large array costs a few
 * bytes. The two codings differ only in the lowest level of groups. */
#ifndef PROTOCOL_CODEC_BLOCK_H
#define PROTOCOL_CODEC_BLOCK_H

#include "protocol/codec/baseline.h"
#include "protocol/codec/bits.h"
#include "protocol/codec/layout.h"

/* The most that one word can take, including its share of the group bits. */
enum { BLOCK_MAX_BYTES_PER_WORD = 18 };

/* Whether a reader would see other values than in the baseline, which must have a block. */
bool block_differs(const layout *fields, const uint64_t *block, baseline base);
void block_encode(bit_writer *writer, const layout *fields, const uint64_t *block, baseline base);
void block_decode(bit_reader *reader, const layout *fields, uint64_t *block, baseline base);

void block_put_entity(bit_writer *writer, tw_entity entity);
tw_entity block_get_entity(bit_reader *reader);

#endif
