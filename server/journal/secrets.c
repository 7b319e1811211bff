#include "server/journal/secrets.h"

#include <sodium.h>

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE_BYTES + crypto_secretbox_MACBYTES,
};

_Static_assert(sizeof(secrets_key) == crypto_secretbox_KEYBYTES, "the key is a secretbox's");

bool secrets_seal(const secrets_key *key, journal_bytes plain, secrets_buffer *sealed)
{
    if (!array_reserve(sealed, OVERHEAD + plain.size))
        return false;
    sealed->count = (uint32_t)(OVERHEAD + plain.size);
    randombytes_buf(sealed->items, NONCE_BYTES);
    return crypto_secretbox_easy(sealed->items + NONCE_BYTES, plain.data, plain.size, sealed->items,
                                 key->bytes) == 0;
}

bool secrets_open(const secrets_key *key, journal_bytes sealed, secrets_buffer *plain)
{
    const uint8_t *nonce = sealed.data;
    plain->count = 0;
    if (sealed.size < OVERHEAD || !array_reserve(plain, sealed.size) ||
        crypto_secretbox_open_easy(plain->items, nonce + NONCE_BYTES, sealed.size - NONCE_BYTES,
                                   nonce, key->bytes) != 0)
        return false;
    plain->count = (uint32_t)(sealed.size - OVERHEAD);
    return true;
}
