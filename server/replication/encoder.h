/* Encodes each record once in a tick, however many clients need it. Each worker has its own, so
 * none waits for another. */
#ifndef SERVER_REPLICATION_ENCODER_H
#define SERVER_REPLICATION_ENCODER_H

#include "server/replication/roster.h"
#include "server/replication/view.h"

/* Most records are no longer, and then go out in one write with their handle. */
enum { ENCODING_INLINE_BITS = 56 };

typedef struct encoding {
    uint64_t key;
    uint64_t bits; /* or for a longer record, its offset in `bytes` */
    uint32_t bit_count;
    uint32_t version_tick; /* its low bits */
    uint32_t copies;       /* counted by whoever sends it */
    uint32_t block_count;
} encoding;

/* A record that has its place among the encodings, but no bits yet. */
typedef struct encoding_request {
    entry owed;
    uint32_t slot;
    const replica *of;
} encoding_request;

/* The zero encoder is empty. */
typedef struct encoder {
    ARRAY(uint32_t) cells; /* a hash table, of a power of two: places in `encodings`, plus one */
    uint32_t expected;     /* encodings in this tick, judging by the last */
    ARRAY(encoding) encodings;
    ARRAY(encoding_request) requests; /* for the last of the encodings */
    ARRAY(uint8_t) bytes;
    ARRAY(struct record_block) blocks; /* of each encoding in turn */
} encoder;

/* Entries with the same key are owed the same bits. A removal's has no slot. */
static inline uint64_t encoder_key(const entry *owed, uint32_t number)
{
    if (owed->state != ENTRY_SHOWN)
        return owed->state;
    uint64_t kind = (uint64_t)number << 2 | (uint64_t)owed->owned << 1 | owed->has_baseline;
    return kind << 32 | owed->baseline;
}

/* The cell that has the key, or the empty one where it would go. One entity's lie together. */
static inline uint32_t *encoder_probe(const encoder *self, uint64_t key)
{
    for (uint32_t at = (uint32_t)((key >> 32) * 0x9e3779b97f4a7c15U >> 32) + (uint32_t)key;; at++) {
        uint32_t *cell = &self->cells.items[at & (self->cells.count - 1)];
        if (!*cell || self->encodings.items[*cell - 1].key == key)
            return cell;
    }
}

/* Makes room for `count` requests. False when memory runs out. */
bool encoder_reserve(encoder *self, uint32_t count);

/* The place in `encodings` that the entry's record will have once the requests are fulfilled. */
static inline uint32_t encoder_request(encoder *self, const entry *owed, uint32_t number)
{
    uint64_t key = encoder_key(owed, number);
    uint32_t *cell = encoder_probe(self, key);
    if (!*cell) {
        self->requests.items[self->requests.count++] =
            (encoding_request){ .owed = *owed, .slot = number };
        self->encodings.items[self->encodings.count++] = (encoding){ .key = key };
        *cell = self->encodings.count;
    }
    return *cell - 1;
}

/* Encodes the records that were requested. False when memory runs out. */
bool encoder_fulfil(encoder *self, const roster *entities);

/* Fetches the start of its memory ahead of use. */
void encoder_fetch(const encoder *self);

/* Adds the bits that were sent to each component's count, and forgets the tick's records. */
void encoder_end_tick(encoder *self, uint64_t *component_bits);
void encoder_free(encoder *self);

#endif
