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
    uint32_t cell;
} encoding;

/* What one component's values took of a record. */
typedef struct encoding_share {
    uint32_t encoding, number, bit_count;
} encoding_share;

/* The zero encoder is empty. */
typedef struct encoder {
    ARRAY(uint32_t) cells; /* a hash table, of a power of two: places in `encodings`, plus one */
    ARRAY(encoding) encodings;
    ARRAY(uint8_t) bytes;
    ARRAY(encoding_share) shares;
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
static inline uint32_t encoder_probe(const encoder *self, uint64_t key)
{
    uint32_t at = (uint32_t)((key >> 32) * 0x9e3779b97f4a7c15U >> 32) + (uint32_t)key;
    for (;; at++) {
        uint32_t after = self->cells.items[at &= self->cells.count - 1];
        if (!after || self->encodings.items[after - 1].key == key)
            return at;
    }
}

uint32_t encoder_add(encoder *self, const roster *entities, const entry *owed, uint32_t number);

/* The place in `encodings` of the record that the entry is owed, or MAP_ABSENT when memory runs
 * out. */
static inline uint32_t encoder_find(encoder *self, const roster *entities, const entry *owed,
                                    uint32_t number)
{
    uint32_t after =
        self->cells.count ? self->cells.items[encoder_probe(self, encoder_key(owed, number))] : 0;
    return after ? after - 1 : encoder_add(self, entities, owed, number);
}

/* Fetches the start of its memory ahead of use. */
void encoder_fetch(const encoder *self);

/* Adds the bits that were sent to each component's count, and forgets the tick's records. */
void encoder_end_tick(encoder *self, uint64_t *component_bits);
void encoder_free(encoder *self);

#endif
