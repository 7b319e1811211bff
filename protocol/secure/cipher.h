/* Encrypts and authenticates the messages of one connection, with ChaCha20-Poly1305. Each direction
 * has its own key, and each channel its own sequence numbers. docs/protocol.md has the format. */
#ifndef PROTOCOL_SECURE_CIPHER_H
#define PROTOCOL_SECURE_CIPHER_H

#include "protocol/transport/transport.h"

enum {
    CIPHER_KEY_BYTES = 32,
    CIPHER_TAG_BYTES = 16,
    CIPHER_NUMBER_BYTES = 2, /* only unreliable messages carry theirs: the others come in order */
    CIPHER_MAX_OVERHEAD = CIPHER_NUMBER_BYTES + CIPHER_TAG_BYTES,
    CIPHER_WINDOW = 256, /* an unreliable message that this many have overtaken is dropped */
};

typedef struct cipher_direction {
    uint8_t key[CIPHER_KEY_BYTES];
    uint64_t next_reliable, next_unreliable;
} cipher_direction;

/* Set the two keys, and leave the rest zero. */
typedef struct cipher {
    /* Both ends change it when a transfer's welcome passes, so the packets of the earlier world
     * that are still on their way fail like forgeries. A quit or a keepalive ignores it. */
    uint32_t generation;
    cipher_direction out, in;
    uint64_t received[CIPHER_WINDOW / 64]; /* a ring of bits, for the numbers before the next */
} cipher;

/* For a RELIABLE or UNRELIABLE message. */
static inline size_t cipher_overhead(message_kind kind)
{
    return kind == MESSAGE_RELIABLE ? CIPHER_TAG_BYTES : CIPHER_MAX_OVERHEAD;
}

/* Writes the payload and its overhead. A reliable message must then be sent, because the other end
 * expects its sequence number. */
void cipher_encrypt(cipher *self, const message *item, uint8_t *encrypted);

/* Decrypts into `plain`, which must be as large as the payload, and points the message at that.
 * False, with nothing changed, if the message is forged, damaged, replayed or too old. */
bool cipher_decrypt(cipher *self, message *item, uint8_t *plain);

/* Encrypts the message, unless `self` is NULL, and gives it to the transport. False if it is too
 * large or memory runs out. */
bool cipher_send(cipher *self, transport_peer *peer, const message *item);

#endif
