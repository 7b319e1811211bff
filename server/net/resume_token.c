/* Only the process that wrote a pass can read it, so its contents are the bytes of the struct. The
 * zeros after the ticket's data are left off. */
#include "server/net/resume_token.h"

#include <sodium.h>
#include <string.h>

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE_BYTES + crypto_secretbox_MACBYTES,
};

_Static_assert(OVERHEAD + sizeof(resume_token) <= CREDENTIAL_MAX_SHOWN, "a pass must fit");

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *pass)
{
    size_t size = offsetof(resume_token, claims.data) + strlen(contents->claims.data);
    *pass = (credential){ .kind = CREDENTIAL_RESUME_TOKEN, .size = OVERHEAD + size };
    randombytes_buf(pass->shown, NONCE_BYTES);
    crypto_secretbox_easy(pass->shown + NONCE_BYTES, (const uint8_t *)contents, size, pass->shown,
                          server_key);
}

bool resume_token_read(const credential *pass, const uint8_t server_key[RESUME_TOKEN_KEY_BYTES],
                       resume_token *contents)
{
    *contents = (resume_token){ 0 };
    return pass->size >= OVERHEAD && pass->size - OVERHEAD <= sizeof *contents &&
           crypto_secretbox_open_easy((uint8_t *)contents, pass->shown + NONCE_BYTES,
                                      pass->size - NONCE_BYTES, pass->shown, server_key) == 0;
}
