/* Encrypts and authenticates the payloads of one connection, with ChaCha20-Poly1305. Each direction
 * has its own key, and each channel its own numbers. docs/protocol.md has the format. */
#ifndef PROTOCOL_SECURE_CIPHER_H
#define PROTOCOL_SECURE_CIPHER_H

#include "protocol/wire/message.h"

enum {
    CIPHER_KEY_BYTES = 32,
    CIPHER_TAG_BYTES = 16,
    CIPHER_NUMBER_BYTES = 2, /* only unreliable payloads carry theirs: the others come in order */
    CIPHER_MAX_OVERHEAD = CIPHER_NUMBER_BYTES + CIPHER_TAG_BYTES,
    CIPHER_WINDOW = 256, /* an unreliable payload that is overtaken by this many is dropped */
};

typedef struct cipher_direction {
    uint8_t key[CIPHER_KEY_BYTES];
    uint64_t next_reliable, next_unreliable;
} cipher_direction;

/* Set the two keys, and leave the rest zero. */
typedef struct cipher {
    cipher_direction out, in;
    uint64_t opened[CIPHER_WINDOW / 64]; /* a ring of bits, for the numbers before the next */
} cipher;

/* For a RELIABLE or UNRELIABLE letter. */
static inline size_t cipher_overhead(message_kind kind)
{
    return kind == MESSAGE_RELIABLE ? CIPHER_TAG_BYTES : CIPHER_MAX_OVERHEAD;
}

/* Writes the payload and its overhead. Once a reliable letter is sealed it must be sent. */
void cipher_encrypt(cipher *self, const message *item, uint8_t *sealed);

/* Decrypts into `plain`, which has room for the payload, and points the letter at that. False,
 * leaving the seal and the letter as they were, if it is forged, damaged, replayed or too old. */
bool cipher_decrypt(cipher *self, message *item, uint8_t *plain);

#endif
