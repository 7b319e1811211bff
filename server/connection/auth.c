#include "server/connection/auth.h"

#include "protocol/secure/secret_box.h"
#include "protocol/wire/handshake.h"
#include "server/connection/redirect_ticket.h"

#include <sodium.h>
#include <string.h>

enum { GUEST_ID_BYTES = 16 };

#define SAME(a, b) \
    _Static_assert((int)(a) == (int)(b), "tickets and the protocol have the same limits")
SAME(TICKET_MAX_PLAYER, TW_MAX_PLAYER_ID);
SAME(TICKET_MAX_SESSION, TW_MAX_NAME);
SAME(TICKET_MAX_DATA, TW_MAX_TICKET_DATA);
SAME(TICKET_MAX_BODY, CREDENTIAL_MAX_TOKEN);
SAME(TICKET_SIGNATURE_BYTES, CREDENTIAL_KEY_BYTES);

bool auth_init(auth *self, const connections_config *config, error *problem)
{
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    if (config->resume_key)
        memcpy(self->resume_key, config->resume_key, sizeof self->resume_key);
    else
        randombytes_buf(self->resume_key, sizeof self->resume_key);
    self->takes_redirects = config->ticket_key;
    if (config->ticket_key)
        memcpy(self->ticket_key, config->ticket_key, sizeof self->ticket_key);
    if (!config->secret_size)
        return true;

    if (config->secret_size < TICKET_MIN_SECRET || config->secret_size > TICKET_MAX_SECRET ||
        !config->audience)
        return error_fail(problem, "tickets need an audience, and a secret of %d to %d bytes",
                          TICKET_MIN_SECRET, TICKET_MAX_SECRET);
    self->secret.size = config->secret_size;
    memcpy(self->secret.bytes, config->secret, config->secret_size);
    self->audience = strdup(config->audience);
    return self->audience || error_fail(problem, "out of memory");
}

void auth_free(auth *self)
{
    free(self->audience);
    used_tickets_free(&self->used);
    sodium_memzero(self, sizeof *self);
}

/* Resume tokens. Only the daemon that wrote a token can read it, so its contents are the bytes of
 * the struct. The zeros after the ticket's data are left off. */

_Static_assert(offsetof(resume_token, claims.data) == 240,
               "with a journal, a token outlives an upgrade of the daemon");

_Static_assert(SECRET_BOX_OVERHEAD + sizeof(resume_token) <= CREDENTIAL_MAX_TOKEN,
               "a token must fit");

void resume_token_issue(const resume_token *contents,
                        const uint8_t server_key[RESUME_TOKEN_KEY_BYTES], credential *encrypted)
{
    size_t size = offsetof(resume_token, claims.data) + strlen(contents->claims.data);
    *encrypted =
        (credential){ .kind = CREDENTIAL_RESUME_TOKEN, .size = SECRET_BOX_OVERHEAD + size };
    secret_box_encrypt(encrypted->token, contents, size, server_key);
}

/* False unless the token was issued under this key, and is unaltered. */
static bool resume_token_read(const credential *encrypted,
                              const uint8_t server_key[RESUME_TOKEN_KEY_BYTES],
                              resume_token *contents)
{
    *contents = (resume_token){ 0 };
    return secret_box_decrypt(contents, sizeof *contents, encrypted->token, encrypted->size,
                              server_key);
}

/* The offer. */

/* Reads what the credential claims, and works out the key that its real owner has. */
static bool check_credential(const auth *self, credential *presented, int64_t unix_s,
                             auth_attempt *attempt, error *refusal)
{
    *attempt = (auth_attempt){ .kind = presented->kind };
    if (presented->kind == CREDENTIAL_RESUME_TOKEN && self->takes_redirects &&
        redirect_ticket_read(presented, self->ticket_key, attempt)) {
        memcpy(presented->key, attempt->signature, sizeof presented->key);
        return true;
    }
    attempt->resumes = presented->kind == CREDENTIAL_RESUME_TOKEN;
    if (attempt->resumes) {
        if (!resume_token_read(presented, self->resume_key, &attempt->identity))
            return error_fail_as(refusal, TW_CAUSE_UNREACHABLE,
                                 "the server does not know this client's pass: it may have "
                                 "restarted");
        memcpy(presented->key, attempt->identity.key, sizeof presented->key);
        return true;
    }

    randombytes_buf(&attempt->identity.login, sizeof attempt->identity.login);
    if (presented->kind == CREDENTIAL_NONE)
        return !self->secret.size ||
               error_fail_as(refusal, TW_CAUSE_TICKET, "the server needs a ticket");
    if (!self->secret.size)
        return error_fail_as(refusal, TW_CAUSE_TICKET,
                             "the server is open to anyone, and cannot check a ticket");
    ticket_sign(presented->token, presented->size, &self->secret, presented->key);
    memcpy(attempt->signature, presented->key, sizeof presented->key);
    return ticket_read(presented->token, presented->size, self->audience, unix_s,
                       &attempt->identity.claims, refusal) ||
           error_with_cause(refusal, TW_CAUSE_TICKET);
}

bool auth_answer_offer(const auth *self, const message *offer, int64_t unix_s,
                       auth_attempt *attempt, cipher *keys, control_writer *writer, error *refusal)
{
    if (offer->kind != MESSAGE_RELIABLE)
        return error_fail(refusal, "the first message must be an offer, sent reliably");
    key_exchange exchange;
    credential presented;
    connection_keys agreed;
    randombytes_buf(exchange.secret, sizeof exchange.secret);
    bool answered = key_exchange_read_offer(&exchange, offer, &presented, refusal) &&
                    check_credential(self, &presented, unix_s, attempt, refusal) &&
                    key_exchange_write_answer(&exchange, &presented, writer, &agreed, refusal);
    if (answered) {
        *keys = agreed.cipher;
        memcpy(attempt->identity.key, agreed.resume, sizeof agreed.resume);
    }
    sodium_memzero(&exchange, sizeof exchange);
    sodium_memzero(presented.key, sizeof presented.key);
    sodium_memzero(&agreed, sizeof agreed);
    return answered;
}

/* The hello. */

bool auth_explain_wrong_key(const auth_attempt *attempt, error *refusal)
{
    if (attempt->kind == CREDENTIAL_TICKET)
        return error_fail_as(
            refusal, TW_CAUSE_TICKET,
            "the ticket's signature is wrong: it was altered, or made with another secret");
    return error_fail(refusal, attempt->kind == CREDENTIAL_RESUME_TOKEN
                                   ? "the key of the client's pass is wrong"
                                   : "the handshake was damaged on its way");
}

/* Hashed again, since a game may show ids to other players. */
static void make_guest_id(const hello *request, ticket_claims *claims)
{
    uint8_t id[GUEST_ID_BYTES];
    if (request->has_guest)
        crypto_generichash(id, sizeof id, request->guest, sizeof request->guest, NULL, 0);
    else
        randombytes_buf(id, sizeof id);
    const char *start = request->has_guest ? GUEST_ID_PREFIX : JOIN_ONCE_PREFIX;
    size_t prefix = strlen(start);
    memcpy(claims->player, start, prefix);
    sodium_bin2hex(claims->player + prefix, sizeof claims->player - prefix, id, sizeof id);
}

static bool works_once(const auth_attempt *attempt)
{
    return attempt->kind == CREDENTIAL_TICKET || attempt->is_redirected;
}

static admission_scope scope_of(const auth_attempt *attempt)
{
    if (attempt->kind == CREDENTIAL_NONE)
        return SCOPE_GUEST;
    bool is_any = strcmp(attempt->identity.claims.session, TICKET_ANY_SESSION) == 0;
    return is_any ? SCOPE_ANY_SESSION : SCOPE_ONE_SESSION;
}

bool auth_identify(auth *self, auth_attempt *attempt, const message *item, int64_t unix_s,
                   admission *request, error *refusal)
{
    hello client_hello;
    ticket_claims *claims = &attempt->identity.claims;
    bool read = hello_read(item->data, item->size, &client_hello, refusal);
    if (read && attempt->kind == CREDENTIAL_NONE)
        make_guest_id(&client_hello, claims);
    sodium_memzero(client_hello.guest, sizeof client_hello.guest);
    if (!read)
        return false;
    if (works_once(attempt) &&
        !used_tickets_add(&self->used, attempt->signature, claims->expires, unix_s, refusal))
        return false;

    join_request *join = &request->join;
    request->scope = scope_of(attempt);
    memcpy(request->session,
           request->scope == SCOPE_ONE_SESSION ? claims->session : client_hello.session,
           sizeof request->session);
    request->is_redirected = attempt->is_redirected;
    if (attempt->kind != CREDENTIAL_RESUME_TOKEN)
        memcpy(request->find, client_hello.find, sizeof request->find);
    memcpy(join->id, claims->player, sizeof join->id);
    memcpy(join->data, claims->data, sizeof join->data);
    memcpy(join->name, client_hello.name, sizeof join->name);
    join->login = attempt->identity.login;
    join->resuming = attempt->resumes;
    join->next_transfer =
        attempt->resumes && attempt->is_redirected ? client_hello.transfers + 1 : 0;
    join->details = client_hello.details;
    join->verify = client_hello.verify;
    join->features = client_hello.features;
    return true;
}

void auth_write_resume_token(const auth *self, const auth_attempt *attempt, control_writer *writer)
{
    credential issued;
    resume_token_issue(&attempt->identity, self->resume_key, &issued);
    control_begin(writer, "pass", 1);
    control_put_bytes_entry(writer, "pass", issued.token, issued.size);
}

void auth_release_ticket(auth *self, const auth_attempt *attempt)
{
    if (works_once(attempt))
        used_tickets_remove(&self->used, attempt->signature);
}
