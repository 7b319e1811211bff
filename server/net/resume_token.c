/* Only the process that wrote a pass can read it, so its contents are the bytes of the struct. The
 * zeros after the ticket's data are left off. */
#include "server/net/resume_token.h"

#include <sodium.h>
#include <string.h>

enum {
    NONCE_BYTES = crypto_secretbox_NONCEBYTES,
    OVERHEAD = NONCE_BYTES + crypto_secretbox_MACBYTES,
};

_Static_assert(OVERHEAD + sizeof(pass_contents) <= CREDENTIAL_MAX_SHOWN, "a pass must fit");

void pass_issue(const pass_contents *contents, const uint8_t server_key[PASS_KEY_BYTES],
                credential *pass)
{
    size_t size = offsetof(pass_contents, claims.data) + strlen(contents->claims.data);
    *pass = (credential){ .kind = CREDENTIAL_PASS, .size = OVERHEAD + size };
    randombytes_buf(pass->shown, NONCE_BYTES);
    crypto_secretbox_easy(pass->shown + NONCE_BYTES, (const uint8_t *)contents, size, pass->shown,
                          server_key);
}

bool pass_read(const credential *pass, const uint8_t server_key[PASS_KEY_BYTES],
               pass_contents *contents)
{
    *contents = (pass_contents){ 0 };
    return pass->size >= OVERHEAD && pass->size - OVERHEAD <= sizeof *contents &&
           crypto_secretbox_open_easy((uint8_t *)contents, pass->shown + NONCE_BYTES,
                                      pass->size - NONCE_BYTES, pass->shown, server_key) == 0;
}
