/* A player's recent inputs, by the tick that each is for. Both ends keep them in the same way,
 * so the client knows which input the server uses for a tick that has none.
 *
 * A client packet repeats them, newest first, each as its difference from the one before it:
 *
 *     tick  lag block  1  lag block  1  ...  lag block  0
 */
#ifndef PROTOCOL_CODEC_INPUT_HISTORY_H
#define PROTOCOL_CODEC_INPUT_HISTORY_H

#include "protocol/codec/block.h"
#include "protocol/codec/catalog.h"

enum {
    INPUTS_PER_PACKET = 32,
    INPUTS_MAX_BYTES = 400, /* of a packet that has more than one input */
    INPUTS_LAG_PER_TICK = 16,

    /* A writer's buffer. It finds that an input does not fit only after writing it. */
    INPUTS_BUFFER_BYTES =
        INPUTS_MAX_BYTES + CATALOG_MAX_INPUT_BYTES * BLOCK_MAX_BYTES_PER_WORD + 32,
};

typedef struct input {
    uint64_t tick;
    uint64_t lag; /* from the time that the player was looking at to `tick`, in 16ths of a tick */
    uint64_t block[];
} input;

typedef struct input_history {
    uint64_t *words;
    uint64_t newest;      /* the latest tick that was ever kept */
    uint32_t capacity;    /* in ticks: two seconds, at least */
    uint32_t word_count;  /* of a block */
    uint32_t reuse_ticks; /* for how many ticks an input is reused when later ones are missing */
} input_history;

static inline size_t input_history_slot_size(const input_history *self)
{
    return sizeof(input) + self->word_count * sizeof *self->words;
}

/* False when memory runs out. */
bool input_history_init(input_history *self, const layout *fields, uint32_t tick_rate);
void input_history_free(input_history *self);

void input_history_add(input_history *self, uint64_t tick, uint64_t lag, const uint64_t *block);

/* The input to use for a tick: its own, or else a recent one. NULL stands for all zeros. */
const input *input_history_at(const input_history *self, uint64_t tick);

/* Whether every field of a result of input_history_at is zero. */
bool input_history_is_zero(const input_history *self, const input *found);

/* Writes a result of input_history_at, which may be NULL, into the input struct. */
void input_store(const input *self, const layout *fields, void *data);

/* Writes the input for `newest`, and as many as fit of the earlier ones later than `after`. */
void input_history_put(bit_writer *writer, const input_history *self, const layout *fields,
                       uint64_t newest, uint64_t after);

/* Prefetches the inputs for ticks near `now`, which a packet repeats. */
void input_history_prefetch(const input_history *self, uint64_t now);

/* Keeps the inputs for ticks near `now`. The first input to arrive for a tick is final. */
void input_history_get(bit_reader *reader, input_history *self, const layout *fields, uint64_t now);

#endif
