/* Encodes each record once in a tick, however many clients need it. Each worker has its own, so
 * none waits for another. */
#ifndef SERVER_REPLICATION_ENCODER_H
#define SERVER_REPLICATION_ENCODER_H

#include "server/replication/roster.h"
#include "server/replication/view.h"

typedef struct encoding {
    uint64_t key;
    const version *source; /* NULL for a removal */
    uint32_t version_tick; /* its low bits */
    uint32_t offset;       /* in `bytes` */
    uint32_t bit_count;
    uint32_t first_block; /* in `block_bits` */
    uint32_t copies;      /* counted by whoever sends it */
} encoding;

/* The zero encoder is empty. */
typedef struct encoder {
    hash_map places; /* from a key to its encoding */
    ARRAY(encoding) encodings;
    ARRAY(uint8_t) bytes;
    ARRAY(uint32_t) block_bits;
} encoder;

/* The place in `encodings` of the record that the entry is owed. MAP_ABSENT when memory runs out.
 */
uint32_t encoder_find(encoder *self, const roster *entities, const entry *owed, uint32_t number);

/* Adds the bits that were sent to each component's count, and forgets the tick's records. */
void encoder_end_tick(encoder *self, const catalog *components, uint64_t *component_bits);
void encoder_free(encoder *self);

#endif
