/* Authentication: who a client is, and whether its credential is good. Each `refusal` is the reason
 * to give the client, and `unix_s` is the time in seconds since 1970. */
#ifndef SERVER_CONNECTION_AUTH_H
#define SERVER_CONNECTION_AUTH_H

#include "common/tickets/ticket.h"
#include "protocol/secure/key_exchange.h"
#include "server/connection/config.h"
#include "server/connection/used_tickets.h"

enum { RESUME_TOKEN_KEY_BYTES = 32 };

/* What a client presents to get its player slot back. Each holds its own login, encrypted, so the
 * server keeps only one key for all of them. */
typedef struct resume_token {
    uint8_t key[CREDENTIAL_KEY_BYTES];
    uint64_t login;
    ticket_claims claims;
} resume_token;

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *encrypted);

typedef struct auth {
    ticket_secret secret; /* empty on an open server */
    char *audience;
    uint8_t resume_key[RESUME_TOKEN_KEY_BYTES];
    bool takes_redirects;
    uint8_t ticket_key[REDIRECT_KEY_BYTES];
    used_tickets used;
} auth;

/* What a client's offer says of it. None of it is proven until the hello decrypts. */
typedef struct auth_attempt {
    credential_kind kind;
    uint8_t signature[CREDENTIAL_KEY_BYTES]; /* of its ticket */
    resume_token identity;                   /* which it is given once it is admitted */
    bool is_redirected; /* what it gave as a resume token is the ticket of a redirect */
    bool resumes;
} auth_attempt;

bool auth_init(auth *self, const connections_config *config, error *problem);
void auth_free(auth *self);

/* Reads an offer, and writes the answer. */
bool auth_answer_offer(const auth *self, const message *offer, int64_t unix_s,
                       auth_attempt *attempt, cipher *keys, control_writer *writer, error *refusal);

/* Says why a client's hello did not decrypt, and returns false. */
bool auth_explain_wrong_key(const auth_attempt *attempt, error *refusal);

/* Reads a decrypted hello, fills in who asks for which session, and marks the ticket as used. */
bool auth_identify(auth *self, auth_attempt *attempt, const message *item, int64_t unix_s,
                   admission *request, error *refusal);

/* A client is then admitted and given a resume token, or refused and may reuse its ticket. */
void auth_write_resume_token(const auth *self, const auth_attempt *attempt, control_writer *writer);
void auth_release_ticket(auth *self, const auth_attempt *attempt);

#endif
