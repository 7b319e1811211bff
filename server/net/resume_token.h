/* Passes: what a client shows to resume. The server keeps nothing for them but one key, since each
 * holds its own login, encrypted. */
#ifndef SERVER_NET_RESUME_TOKEN_H
#define SERVER_NET_RESUME_TOKEN_H

#include "common/tickets/ticket.h"
#include "protocol/secure/credential.h"

enum { RESUME_TOKEN_KEY_BYTES = 32 };

typedef struct resume_token {
    uint8_t key[CREDENTIAL_KEY_BYTES];
    uint64_t login;
    ticket_claims claims;
} resume_token;

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *pass);

/* False unless the pass was issued under this key, and is unaltered. */
bool resume_token_read(const credential *pass, const uint8_t server_key[RESUME_TOKEN_KEY_BYTES],
                       resume_token *contents);

#endif
