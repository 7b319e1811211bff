/* Resume tokens: what a client presents to get its player slot back. Each holds its own login,
 * encrypted, so the server keeps only one key for all of them. */
#ifndef SERVER_CONNECTION_RESUME_TOKEN_H
#define SERVER_CONNECTION_RESUME_TOKEN_H

#include "common/tickets/ticket.h"
#include "protocol/secure/credential.h"

enum { RESUME_TOKEN_KEY_BYTES = 32 };

typedef struct resume_token {
    uint8_t key[CREDENTIAL_KEY_BYTES];
    uint64_t login;
    ticket_claims claims;
} resume_token;

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *encrypted);

/* False unless the token was issued under this key, and is unaltered. */
bool resume_token_read(const credential *encrypted,
                       const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], resume_token *contents);

#endif
