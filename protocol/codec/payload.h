/* Payloads on the wire. A reliable message announces each, and its bytes follow as unreliable
 * chunks, so a lost chunk delays nothing else. The client's receipts say which to send again. */
#ifndef PROTOCOL_CODEC_PAYLOAD_H
#define PROTOCOL_CODEC_PAYLOAD_H

#include "protocol/wire/control.h"

#include <tickwire/schema.h>

enum {
    PAYLOAD_CHUNK_HEADER = 8, /* bytes */
    PAYLOAD_MIN_CHUNK = 256,  /* bytes in each chunk but the last */
    PAYLOAD_WINDOW = 2048,    /* chunks that may be sent from the first that is missing */
};

#define PAYLOAD_WHOLE UINT32_MAX

typedef struct payload_header {
    uint32_t number; /* of the payloads that this login was sent before it */
    uint32_t size, chunk_size;
    char name[TW_MAX_NAME + 1];
} payload_header;

typedef struct payload_chunk {
    uint32_t number, index;
    const uint8_t *bytes;
    size_t size;
} payload_chunk;

typedef struct payload_receipt {
    uint32_t number; /* of the payload that was last announced */
    uint32_t first;  /* its first chunk that is missing, or PAYLOAD_WHOLE */
    uint64_t tick;   /* of the client's newest snapshot; a missing chunk from before it was lost */
    uint8_t received[PAYLOAD_WINDOW / 8]; /* a bit for each chunk from `first` on */
} payload_receipt;

static inline uint32_t payload_chunk_count(const payload_header *self)
{
    return (self->size + self->chunk_size - 1) / self->chunk_size;
}

static inline uint32_t payload_chunk_size(const payload_header *self, uint32_t index)
{
    uint32_t rest = self->size - index * self->chunk_size;
    return rest < self->chunk_size ? rest : self->chunk_size;
}

/* Each reader is false if the message is malformed. */
void payload_write_header(control_writer *writer, const payload_header *self);
bool payload_read_header(const control_message *parsed, payload_header *self);
void payload_write_receipt(control_writer *writer, const payload_receipt *self);
bool payload_read_receipt(const control_message *parsed, payload_receipt *self);

/* Fills `packet` with the header and the bytes, and returns its size. */
size_t payload_put_chunk(uint8_t *packet, const payload_chunk *self);

/* False if the packet is something else. The chunk borrows the packet's bytes. */
bool payload_get_chunk(const message *packet, payload_chunk *self);

#endif
