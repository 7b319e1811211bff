/* Encrypts and authenticates the payloads of one connection, with ChaCha20-Poly1305. Each direction
 * has its own key, and each channel its own numbers. docs/protocol.md has the format. */
#ifndef PROTOCOL_SECURE_SEAL_H
#define PROTOCOL_SECURE_SEAL_H

#include "protocol/wire/mailbag.h"

enum {
    SEAL_KEY_BYTES = 32,
    SEAL_TAG_BYTES = 16,
    SEAL_NUMBER_BYTES = 2, /* only unreliable payloads carry theirs: the others come in order */
    SEAL_MAX_OVERHEAD = SEAL_NUMBER_BYTES + SEAL_TAG_BYTES,
    SEAL_WINDOW = 256, /* an unreliable payload that is overtaken by this many is dropped */
};

typedef struct seal_direction {
    uint8_t key[SEAL_KEY_BYTES];
    uint64_t next_reliable, next_unreliable;
} seal_direction;

/* Set the two keys, and leave the rest zero. */
typedef struct seal {
    seal_direction out, in;
    uint64_t opened[SEAL_WINDOW / 64]; /* a ring of bits, for the numbers before the next */
} seal;

/* For a RELIABLE or UNRELIABLE letter. */
static inline size_t seal_overhead(letter_kind kind)
{
    return kind == LETTER_RELIABLE ? SEAL_TAG_BYTES : SEAL_MAX_OVERHEAD;
}

/* Writes the payload and its overhead. Once a reliable letter is sealed it must be sent. */
void seal_close(seal *self, const letter *item, uint8_t *sealed);

/* Decrypts into `plain`, which has room for the payload, and points the letter at that. False,
 * leaving the seal and the letter as they were, if it is forged, damaged, replayed or too old. */
bool seal_open(seal *self, letter *item, uint8_t *plain);

#endif
