/* Passes: what a client shows to resume. The server keeps nothing for them but one key, since each
 * holds its own login, encrypted. */
#ifndef SERVER_NET_RESUME_TOKEN_H
#define SERVER_NET_RESUME_TOKEN_H

#include "common/tickets/ticket.h"
#include "protocol/secure/credential.h"

enum { PASS_KEY_BYTES = 32 };

typedef struct pass_contents {
    uint8_t key[CREDENTIAL_KEY_BYTES];
    uint64_t login;
    ticket_claims claims;
} pass_contents;

void pass_issue(const pass_contents *contents, const uint8_t server_key[PASS_KEY_BYTES],
                credential *pass);

/* False unless the pass was issued under this key, and is unaltered. */
bool pass_read(const credential *pass, const uint8_t server_key[PASS_KEY_BYTES],
               pass_contents *contents);

#endif
