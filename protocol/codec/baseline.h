/* What the reader of a block already has, and which coding it reads. */
#ifndef PROTOCOL_CODEC_BASELINE_H
#define PROTOCOL_CODEC_BASELINE_H

#include <stdbool.h>
#include <stdint.h>

/* A trend is how a value changed on the baseline's own tick. It is followed up to this age. */
enum { BASELINE_MAX_TREND_TICKS = 32 };

typedef struct baseline {
    const uint64_t *block;    /* NULL if there is none, which stands for zeros */
    uint64_t elapsed;         /* ticks from it to the new block */
    const uint64_t *previous; /* the block of the tick before it, for a trend; optional */
    bool adaptive;            /* FEATURE_ADAPTIVE_CODING is in use */
} baseline;

#endif
