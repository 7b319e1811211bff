/* Encodes each record once in a tick, however many clients need it. Each worker has its own
 * encoder, so workers never wait for each other. */
#ifndef SERVER_REPLICATION_SENDING_ENCODER_H
#define SERVER_REPLICATION_SENDING_ENCODER_H

#include "server/replication/capture/entities.h"
#include "server/replication/views/view.h"

/* Most records fit in this many bits, and are then written in one step with their handle. */
enum { ENCODING_INLINE_BITS = 56 };

typedef struct encoding {
    uint64_t key;
    uint64_t bits; /* the record; or, if it is too long, its offset in `bytes` */
    uint32_t bit_count;
    uint32_t version_tick; /* the low 32 bits */
    uint32_t copies;       /* how many snapshots carry it; the sender counts them */
    uint16_t block_count;
    bool is_full_state;
} encoding;

/* A record that has an index in `encodings`, but is not encoded yet. */
typedef struct encoding_request {
    entry tracked;
    uint32_t slot;
    bool adaptive;
    const replica *captured;
    const version *base; /* NULL if the entry has no baseline, or it has expired */
} encoding_request;

/* The zero encoder is empty. */
typedef struct encoder {
    ARRAY(uint32_t) cells; /* a hash table, a power of two long: indices in `encodings`, plus one */
    uint32_t expected;     /* encodings in this tick, estimated from the last tick */
    ARRAY(encoding) encodings;
    ARRAY(encoding_request) requests; /* one for each of the last `encodings` */
    ARRAY(uint8_t) bytes;
    ARRAY(struct record_block) blocks; /* those of every encoding, in order */
} encoder;

/* Entries with the same key need the same bits. The key of a removal does not include the slot. */
static inline uint64_t encoder_key(const entry *tracked, uint32_t slot, bool adaptive)
{
    if (tracked->state != ENTRY_VISIBLE)
        return (uint64_t)adaptive << 2 | tracked->state;
    uint64_t flags = (uint64_t)tracked->provisional << 3 | (uint64_t)tracked->has_trend << 2 |
                     (uint64_t)tracked->has_baseline << 1 | tracked->owned;
    _Static_assert(TW_MAX_ENTITIES < 1 << 27, "a slot fits beside the flags");
    return ((uint64_t)slot << 5 | (uint64_t)adaptive << 4 | flags) << 32 | tracked->baseline;
}

/* Returns the cell that has the key, or the empty cell where it would go. This is faster than a
 * hash_map: cells are a quarter of the size, and those of one entity are adjacent. */
static inline uint32_t *encoder_probe(const encoder *self, uint64_t key)
{
    for (uint32_t at = (uint32_t)((key >> 32) * 0x9e3779b97f4a7c15U >> 32) + (uint32_t)key;; at++) {
        uint32_t *cell = &self->cells.items[at & (self->cells.count - 1)];
        if (!*cell || self->encodings.items[*cell - 1].key == key)
            return cell;
    }
}

/* Reserves space for `count` more requests. False when memory runs out. */
bool encoder_reserve(encoder *self, uint32_t count);

/* Returns the index in `encodings` of the entry's record, which encoder_flush then encodes. */
static inline uint32_t encoder_request(encoder *self, const entry *tracked, uint32_t slot,
                                       bool adaptive)
{
    assert(tracked->state != ENTRY_FREE && self->encodings.count < self->encodings.capacity);
    uint64_t key = encoder_key(tracked, slot, adaptive);
    uint32_t *cell = encoder_probe(self, key);
    if (!*cell) {
        self->requests.items[self->requests.count++] =
            (encoding_request){ .tracked = *tracked, .slot = slot, .adaptive = adaptive };
        self->encodings.items[self->encodings.count++] = (encoding){ .key = key };
        *cell = self->encodings.count;
    }
    return *cell - 1;
}

/* Encodes the records that were requested. False when memory runs out. */
bool encoder_flush(encoder *self, const replicated_entities *entities);

/* Adds the bits that were sent to each component's total, and discards this tick's records. */
void encoder_end_tick(encoder *self, uint64_t *component_bits);
void encoder_free(encoder *self);

#endif
