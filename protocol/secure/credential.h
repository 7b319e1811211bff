/* What a client logs in with: a token that it sends in the handshake, and a key that it never
 * sends. */
#ifndef PROTOCOL_SECURE_CREDENTIAL_H
#define PROTOCOL_SECURE_CREDENTIAL_H

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { CREDENTIAL_KEY_BYTES = 32, CREDENTIAL_MAX_TOKEN = 6000 };

typedef enum credential_kind {
    CREDENTIAL_NONE,         /* a guest: no token, and a key of zeros */
    CREDENTIAL_TICKET,       /* the token is a JWT's header and claims, the key its signature */
    CREDENTIAL_RESUME_TOKEN, /* from an earlier connection; only that server can read it */
} credential_kind;

typedef struct credential {
    credential_kind kind;
    uint8_t key[CREDENTIAL_KEY_BYTES];
    size_t size;
    uint8_t token[CREDENTIAL_MAX_TOKEN];
} credential;

/* Splits a JWT, ignoring white space around it. No message quotes the ticket. */
bool credential_from_ticket(credential *self, const char *ticket, error *problem);

#endif
