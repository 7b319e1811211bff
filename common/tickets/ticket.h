/* Issues and reads tickets: JSON Web Tokens signed with HS256. docs/security.md lists the
 * claims. */
#ifndef COMMON_TICKETS_TICKET_H
#define COMMON_TICKETS_TICKET_H

#include "common/base/error.h"

/* Every guest's id starts with this, so a ticket's player id may not. */
#define GUEST_ID_PREFIX "guest:"

/* As a ticket's session: the client chooses. */
#define TICKET_ANY_SESSION "*"

/* In bytes. */
enum {
    TICKET_MAX_PLAYER = 127,
    TICKET_MAX_SESSION = 63,
    TICKET_MAX_DATA = 1023,
    TICKET_MAX_BODY = 6000, /* the signed part: the header and the claims */
    TICKET_SIGNATURE_BYTES = 32,
    TICKET_CAPACITY = TICKET_MAX_BODY + 64,
};

enum { TICKET_MIN_SECRET = 32, TICKET_MAX_SECRET = 1024 };

/* What a daemon shares with the backend that issues its tickets. */
typedef struct ticket_secret {
    size_t size;
    uint8_t bytes[TICKET_MAX_SECRET];
} ticket_secret;

/* In a UTF-8 text file, the secret is the only line, trimmed of white space. In any other file it
 * is every byte. An error message names the file and never quotes its contents. */
bool ticket_secret_read(ticket_secret *self, const char *path, error *problem);

/* What to put in a ticket. */
typedef struct ticket_request {
    const char *player;
    const char *audience;
    const char *session; /* optional */
    const char *data;    /* JSON; optional */
    int64_t expires;     /* in seconds since 1970 */
} ticket_request;

/* Every ticket is unique. Fails if no daemon would accept the ticket. */
bool ticket_issue(const ticket_request *request, const ticket_secret *secret,
                  char ticket[TICKET_CAPACITY], error *problem);

void ticket_sign(const void *body, size_t size, const ticket_secret *secret,
                 uint8_t signature[TICKET_SIGNATURE_BYTES]);

typedef struct ticket_claims {
    double expires;
    char player[TICKET_MAX_PLAYER + 1];
    char session[TICKET_MAX_SESSION + 1]; /* empty for the default */
    char data[TICKET_MAX_DATA + 1]; /* JSON, or empty; last, so that a copy can stop at its end */
} ticket_claims;

/* Checks everything but the signature, which the handshake checks. `now` is seconds since 1970. */
bool ticket_read(const void *body, size_t size, const char *audience, int64_t now,
                 ticket_claims *claims, error *refusal);

#endif
