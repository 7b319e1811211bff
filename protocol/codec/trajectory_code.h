/* Codes one trajectory against what its baseline predicts. Any pair of words can be coded; the
 * shapes that the server's fitter makes are the cheap ones. */
#ifndef PROTOCOL_CODEC_TRAJECTORY_CODE_H
#define PROTOCOL_CODEC_TRAJECTORY_CODE_H

#include "protocol/codec/bits.h"

typedef struct trajectory_context {
    uint64_t value, rate; /* the baseline's, at the new version's tick */
    bool fresh;           /* there is no baseline, and those are zero */
    unsigned fresh_order; /* then, the bits to expect in a count of steps */
} trajectory_context;

void trajectory_encode(bit_writer *writer, const uint64_t *words, trajectory_context context);
void trajectory_decode(bit_reader *reader, uint64_t *words, trajectory_context context);

#endif
