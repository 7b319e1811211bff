#include "server/journal/secrets.h"

#include "protocol/secure/secret_box.h"

_Static_assert(sizeof(secrets_key) == crypto_secretbox_KEYBYTES, "the key is a secret box's");

bool secrets_seal(const secrets_key *key, journal_bytes plain, secrets_buffer *sealed)
{
    if (!array_reserve(sealed, SECRET_BOX_OVERHEAD + plain.size))
        return false;
    sealed->count = (uint32_t)(SECRET_BOX_OVERHEAD + plain.size);
    secret_box_encrypt(sealed->items, plain.data, plain.size, key->bytes);
    return true;
}

bool secrets_open(const secrets_key *key, journal_bytes sealed, secrets_buffer *plain)
{
    bool is_open =
        array_reserve(plain, sealed.size) &&
        secret_box_decrypt(plain->items, plain->capacity, sealed.data, sealed.size, key->bytes);
    plain->count = is_open ? (uint32_t)(sealed.size - SECRET_BOX_OVERHEAD) : 0;
    return is_open;
}
