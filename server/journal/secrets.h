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

#endif
