/* A player's recent inputs, by the tick that each is for. Both ends keep them alike, so that the
 * client knows what the server makes of a tick that has none.
 *
 * A report repeats them, newest first, each as its difference from the one before it:
 *
 *     tick  lag block  1  lag block  1  ...  lag block  0
 */
#ifndef PROTOCOL_CODEC_INPUT_HISTORY_H
#define PROTOCOL_CODEC_INPUT_HISTORY_H

#include "protocol/codec/block.h"
#include "protocol/codec/catalog.h"

enum {
    INPUTS_PER_PACKET = 32,
    INPUTS_MAX_BYTES = 400, /* of a report that has more than one */
    INPUTS_LAG_PER_TICK = 16,

    /* What a writer needs, for it learns that an input is one too many by writing it. */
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
    uint64_t newest;     /* the latest tick that was ever kept */
    uint32_t capacity;   /* in ticks: two seconds, at least */
    uint32_t word_count; /* of a block */
    uint32_t lasts;      /* the ticks for which one stands in for those that are missing */
} input_history;

/* False when memory runs out. */
bool input_history_init(input_history *self, const layout *shape, uint32_t tick_rate);
void input_history_free(input_history *self);

void input_history_add(input_history *self, uint64_t tick, uint64_t lag, const uint64_t *block);

/* What counts for a tick: its own input, or else a recent one. NULL if there is none, and then
 * every field is zero. */
const input *input_history_at(const input_history *self, uint64_t tick);

/* Writes the input that counts as its struct. */
void input_store(const input *recalled, const layout *shape, void *data);

/* Writes the one for `newest`, and as many as fit of those before it that are later than `after`.
 */
void input_history_put(bit_writer *writer, const input_history *self, const layout *shape,
                       uint64_t newest, uint64_t after);

/* Keeps those that are near `now`. The first to come for a tick is final. */
void input_history_get(bit_reader *reader, input_history *self, const layout *shape, uint64_t now);

#endif
