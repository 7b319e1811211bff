#include "protocol/secure/credential.h"

#include <sodium.h>
#include <string.h>

#define BLANKS " \t\r\n"

bool credential_from_ticket(credential *self, const char *ticket, error *problem)
{
    ticket += strspn(ticket, BLANKS);
    const char *claims = strchr(ticket, '.');
    const char *signature = claims ? strchr(claims + 1, '.') : NULL;
    if (!signature || strchr(signature + 1, '.'))
        return error_fail(problem, "the ticket is not a JWT: three parts with dots between them");

    *self = (credential){ .kind = CREDENTIAL_TICKET, .size = (size_t)(signature - ticket) };
    if (self->size > sizeof self->token)
        return error_fail(problem, "the ticket's header and claims are over %d bytes",
                          CREDENTIAL_MAX_TOKEN);
    memcpy(self->token, ticket, self->size);

    signature++;
    size_t key_size;
    if (sodium_base642bin(self->key, sizeof self->key, signature, strlen(signature), BLANKS "=",
                          &key_size, NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0 ||
        key_size != sizeof self->key)
        return error_fail(problem, "the ticket has no HS256 signature, and no other is accepted");
    return true;
}
