/* What a client holds before a handshake: something to show, and a key that it never sends. */
#ifndef PROTOCOL_SECURE_CREDENTIAL_H
#define PROTOCOL_SECURE_CREDENTIAL_H

#include "common/base/error.h"

#include <stddef.h>
#include <stdint.h>

enum { CREDENTIAL_KEY_BYTES = 32, CREDENTIAL_MAX_SHOWN = 6000 };

typedef enum credential_kind {
    CREDENTIAL_NONE,         /* shows nothing, and its key is zeros */
    CREDENTIAL_TICKET,       /* shows a JWT's header and claims, and its key is the signature */
    CREDENTIAL_RESUME_TOKEN, /* from an earlier connection, and readable by that server alone */
} credential_kind;

typedef struct credential {
    credential_kind kind;
    uint8_t key[CREDENTIAL_KEY_BYTES];
    size_t size;
    uint8_t shown[CREDENTIAL_MAX_SHOWN];
} credential;

/* Splits a JWT, ignoring white space around it. No message quotes the ticket. */
bool credential_from_ticket(credential *self, const char *ticket, error *problem);

#endif
