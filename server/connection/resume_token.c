/* Only the process that wrote a token can read it, so its contents are the bytes of the struct. The
 * zeros after the ticket's data are left off. */
#include "server/connection/resume_token.h"

#include <sodium.h>
#include <string.h>

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE_BYTES + crypto_secretbox_MACBYTES,
};

_Static_assert(OVERHEAD + sizeof(resume_token) <= CREDENTIAL_MAX_TOKEN, "a token must fit");

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *encrypted)
{
    size_t size = offsetof(resume_token, claims.data) + strlen(contents->claims.data);
    *encrypted = (credential){ .kind = CREDENTIAL_RESUME_TOKEN, .size = OVERHEAD + size };
    randombytes_buf(encrypted->token, NONCE_BYTES);
    crypto_secretbox_easy(encrypted->token + NONCE_BYTES, (const uint8_t *)contents, size,
                          encrypted->token, server_key);
}

bool resume_token_read(const credential *encrypted,
                       const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], resume_token *contents)
{
    *contents = (resume_token){ 0 };
    return encrypted->size >= OVERHEAD && encrypted->size - OVERHEAD <= sizeof *contents &&
           crypto_secretbox_open_easy((uint8_t *)contents, encrypted->token + NONCE_BYTES,
                                      encrypted->size - NONCE_BYTES, encrypted->token,
                                      server_key) == 0;
}
