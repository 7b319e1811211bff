#include "protocol/secure/cipher.h"

#include "common/base/little_endian.h"
#include "protocol/wire/wire.h"

#include <sodium.h>

typedef struct nonce {
    uint8_t bytes[crypto_aead_chacha20poly1305_ietf_NPUBBYTES];
} nonce;

static nonce nonce_of(const cipher *self, message_kind kind, size_t size, uint64_t number)
{
    nonce made;
    le_store_32(made.bytes, kind == MESSAGE_RELIABLE
                                ? WIRE_CHANNEL_RELIABLE
                                : WIRE_CHANNEL_UNRELIABLE | (size ? self->generation << 8 : 0));
    le_store_64(made.bytes + 4, number);
    return made;
}

void cipher_encrypt(cipher *self, const message *item, uint8_t *encrypted)
{
    bool reliable = item->kind == MESSAGE_RELIABLE;
    uint64_t number = reliable ? self->out.next_reliable++ : self->out.next_unreliable++;
    if (!reliable) {
        *encrypted++ = (uint8_t)number;
        *encrypted++ = (uint8_t)(number >> 8);
    }
    nonce once = nonce_of(self, item->kind, item->size, number);
    crypto_aead_chacha20poly1305_ietf_encrypt(encrypted, NULL, item->size ? item->data : "",
                                              item->size, NULL, 0, NULL, once.bytes, self->out.key);
}

/* The replay window. */

/* The lowest number with these low bits that is not behind the window. A message from behind it
 * therefore gets a wrong number, and fails like a forgery. */
static uint64_t widen(const cipher *self, uint16_t low_bits)
{
    uint64_t next = self->in.next_unreliable;
    uint64_t oldest = next > CIPHER_WINDOW ? next - CIPHER_WINDOW : 0;
    return oldest + (uint16_t)(low_bits - oldest);
}

static uint64_t *word_of(cipher *self, uint64_t number)
{
    return &self->received[number % CIPHER_WINDOW / 64];
}

static uint64_t bit_of(uint64_t number)
{
    return UINT64_C(1) << number % 64;
}

static void mark_received(cipher *self, uint64_t number)
{
    for (uint64_t *next = &self->in.next_unreliable; *next <= number; ++*next)
        *word_of(self, *next) &= ~bit_of(*next);
    *word_of(self, number) |= bit_of(number);
}

bool cipher_decrypt(cipher *self, message *item, uint8_t *plain)
{
    if (item->size < cipher_overhead(item->kind))
        return false;
    bool reliable = item->kind == MESSAGE_RELIABLE;
    const uint8_t *encrypted = item->data;
    uint64_t number = self->in.next_reliable;
    if (!reliable) {
        number = widen(self, (uint16_t)(encrypted[0] | encrypted[1] << 8));
        encrypted += CIPHER_NUMBER_BYTES;
        if (number < self->in.next_unreliable && (*word_of(self, number) & bit_of(number)))
            return false;
    }

    size_t size = item->size - cipher_overhead(item->kind);
    nonce once = nonce_of(self, item->kind, size, number);
    if (crypto_aead_chacha20poly1305_ietf_decrypt(plain, NULL, NULL, encrypted,
                                                  size + CIPHER_TAG_BYTES, NULL, 0, once.bytes,
                                                  self->in.key) != 0)
        return false;

    if (reliable)
        self->in.next_reliable++;
    else
        mark_received(self, number);
    item->data = plain;
    item->size = size;
    return true;
}

bool cipher_send(cipher *self, transport_peer *peer, const message *item)
{
    _Static_assert(WIRE_MAX_PACKET + CIPHER_MAX_OVERHEAD == WIRE_MAX_ENCRYPTED_PACKET, "in wire.h");
    message sent = { item->kind, .size = item->size + cipher_overhead(item->kind) };
    if (item->kind == MESSAGE_RELIABLE ? item->size > WIRE_MAX_FROM_SERVER
                                       : sent.size > peer->max_unreliable)
        return false;
    if (!self)
        return peer->via->ops->send(peer, item);

    uint8_t packet[WIRE_MAX_ENCRYPTED_PACKET];
    uint8_t *encrypted = sent.size <= sizeof packet ? packet : malloc(sent.size);
    if (!encrypted)
        return false;
    cipher_encrypt(self, item, encrypted);
    sent.data = encrypted;
    bool queued = peer->via->ops->send(peer, &sent);
    /* It never left this process, so its number can be used again, for the goodbye. */
    self->out.next_reliable -= !queued && item->kind == MESSAGE_RELIABLE;
    if (encrypted != packet)
        free(encrypted);
    return queued;
}
