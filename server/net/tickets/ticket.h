/* Tickets: JSON Web Tokens under HS256. docs/security.md states their claims. */
#ifndef SERVER_NET_TICKETS_TICKET_H
#define SERVER_NET_TICKETS_TICKET_H

#include "protocol/secure/credential.h"
#include "server/net/tickets/secret.h"

#include <tickwire/schema.h>

/* Begins the id of every player without a ticket, and so of none with one. */
#define GUEST_ID_PREFIX "guest:"

enum { TICKET_CAPACITY = CREDENTIAL_MAX_SHOWN + 64 };

/* What to put in a ticket. */
typedef struct ticket_order {
    const char *player;
    const char *audience;
    const char *session; /* optional */
    const char *data;    /* JSON; optional */
    int64_t expires;     /* in seconds since 1970 */
} ticket_order;

/* No two tickets are alike. Fails for an order whose ticket every daemon would refuse. */
bool ticket_issue(const ticket_order *order, const ticket_secret *secret,
                  char ticket[TICKET_CAPACITY], error *problem);

/* Sets the key to the signature that belongs to what is shown. */
void ticket_sign(credential *ticket, const ticket_secret *secret);

typedef struct ticket_claims {
    double expires;
    char player[TW_MAX_PLAYER_ID + 1];
    char session[TW_MAX_NAME + 1];     /* empty for the default */
    char data[TW_MAX_TICKET_DATA + 1]; /* JSON, or empty; last, as a pass holds only its text */
} ticket_claims;

/* Checks all but the signature, which the handshake proves. `now` is in seconds since 1970. */
bool ticket_read(const credential *ticket, const char *audience, int64_t now, ticket_claims *claims,
                 error *refusal);

#endif
