#include "server/journal/secrets.h"

#include "protocol/wire/join.h"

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

/* A request that cannot be read, for lack of memory, may have one. */
static bool may_have_token(const message *open)
{
    join_request request;
    return !join_read(open, &request, &(error){ 0 }) || request.details.token[0];
}

bool secrets_are_in(const message_batch *inbox)
{
    message item;
    for (size_t cursor = 0; message_batch_next(inbox, &cursor, &item);)
        if (item.kind == MESSAGE_OPEN && may_have_token(&item))
            return true;
    return false;
}

static bool add_without_token(message_batch *redacted, const message *open)
{
    join_request request;
    if (!join_read(open, &request, &(error){ 0 }))
        return false;
    request.details.token[0] = '\0';
    return join_write(redacted, open->connection, open->time_us, &request);
}

bool secrets_split(const message_batch *inbox, message_batch *redacted, message_batch *joins)
{
    bool added = true;
    message item;
    for (size_t cursor = 0; added && message_batch_next(inbox, &cursor, &item);)
        added = item.kind == MESSAGE_OPEN
                    ? message_batch_add(joins, &item) && add_without_token(redacted, &item)
                    : message_batch_add(redacted, &item);
    return added;
}

bool secrets_merge(const message_batch *redacted, const message_batch *joins, message_batch *inbox)
{
    bool added = true;
    message item;
    for (size_t cursor = 0, next_join = 0; added && message_batch_next(redacted, &cursor, &item);)
        added = (item.kind != MESSAGE_OPEN || message_batch_next(joins, &next_join, &item)) &&
                message_batch_add(inbox, &item);
    return added;
}
