/* Keeps login tokens out of a journal. A replay needs them, because the game's `admit` reads them.
 * So they go into a SECRETS record, encrypted under a key that the journal does not hold. */
#ifndef SERVER_JOURNAL_SECRETS_H
#define SERVER_JOURNAL_SECRETS_H

#include "server/journal/record.h"

typedef struct secrets_key {
    uint8_t bytes[32];
} secrets_key;

typedef ARRAY(uint8_t) secrets_buffer;

/* Each replaces what the buffer held. False when memory runs out, or if the key is wrong. */
bool secrets_seal(const secrets_key *key, journal_bytes plain, secrets_buffer *sealed);
bool secrets_open(const secrets_key *key, journal_bytes sealed, secrets_buffer *plain);

/* Whether a join request in the inbox has a token. */
bool secrets_are_in(const message_batch *inbox);

/* Appends the inbox to `redacted` without its tokens, and its join requests to `joins` as they are.
 * Merging undoes that. Each is false when memory runs out, or if the joins are too few. */
bool secrets_split(const message_batch *inbox, message_batch *redacted, message_batch *joins);
bool secrets_merge(const message_batch *redacted, const message_batch *joins, message_batch *inbox);

#endif
