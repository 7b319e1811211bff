#include "server/net/gate.h"

#include "protocol/wire/handshake.h"

#include <sodium.h>
#include <string.h>

enum { GUEST_ID_BYTES = 16 };

#define SAME(a, b) \
    _Static_assert((int)(a) == (int)(b), "tickets and the protocol have the same limits")
SAME(TICKET_MAX_PLAYER, TW_MAX_PLAYER_ID);
SAME(TICKET_MAX_SESSION, TW_MAX_NAME);
SAME(TICKET_MAX_DATA, TW_MAX_TICKET_DATA);
SAME(TICKET_MAX_BODY, CREDENTIAL_MAX_SHOWN);
SAME(TICKET_SIGNATURE_BYTES, CREDENTIAL_KEY_BYTES);

bool gate_init(gate *self, const net_config *config, error *problem)
{
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    randombytes_buf(self->pass_key, sizeof self->pass_key);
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

void gate_free(gate *self)
{
    free(self->audience);
    used_tickets_free(&self->spent);
    sodium_memzero(self, sizeof *self);
}

/* The offer. */

/* Learns what the credential claims, and the key that its true holder has. */
static bool look_up(const gate *self, credential *shown, int64_t now, visitor *newcomer,
                    error *refusal)
{
    *newcomer = (visitor){ .shown = shown->kind };
    if (shown->kind == CREDENTIAL_RESUME_TOKEN) {
        if (!resume_token_read(shown, self->pass_key, &newcomer->identity))
            return error_fail_as(refusal, TW_CAUSE_UNREACHABLE,
                                 "the server does not know this client's pass: it may have "
                                 "restarted");
        memcpy(shown->key, newcomer->identity.key, sizeof shown->key);
        return true;
    }

    randombytes_buf(&newcomer->identity.login, sizeof newcomer->identity.login);
    if (shown->kind == CREDENTIAL_NONE)
        return !self->secret.size ||
               error_fail_as(refusal, TW_CAUSE_TICKET, "the server needs a ticket");
    if (!self->secret.size)
        return error_fail_as(refusal, TW_CAUSE_TICKET,
                             "the server is open to anyone, and cannot check a ticket");
    ticket_sign(shown->shown, shown->size, &self->secret, shown->key);
    memcpy(newcomer->signature, shown->key, sizeof shown->key);
    return ticket_read(shown->shown, shown->size, self->audience, now, &newcomer->identity.claims,
                       refusal) ||
           error_blame(refusal, TW_CAUSE_TICKET);
}

bool gate_answer(const gate *self, const message *offer, int64_t now, visitor *newcomer,
                 cipher *keys, control_writer *writer, error *refusal)
{
    if (offer->kind != MESSAGE_RELIABLE)
        return error_fail(refusal, "the first message must be an offer, sent reliably");
    key_exchange ours;
    credential shown;
    connection_keys agreed;
    randombytes_buf(ours.secret, sizeof ours.secret);
    if (!key_exchange_read_offer(&ours, offer, &shown, refusal) ||
        !look_up(self, &shown, now, newcomer, refusal) ||
        !key_exchange_write_answer(&ours, &shown, writer, &agreed, refusal))
        return false;

    *keys = agreed.cipher;
    memcpy(newcomer->identity.key, agreed.resume, sizeof agreed.resume);
    sodium_memzero(&agreed, sizeof agreed);
    return true;
}

/* The hello. */

bool gate_blame_wrong_key(const visitor *newcomer, error *refusal)
{
    if (newcomer->shown == CREDENTIAL_TICKET)
        return error_fail_as(
            refusal, TW_CAUSE_TICKET,
            "the ticket's signature is wrong: it was altered, or made with another secret");
    return error_fail(refusal, newcomer->shown == CREDENTIAL_RESUME_TOKEN
                                   ? "the key of the client's pass is wrong"
                                   : "the handshake was damaged on its way");
}

/* Hashed again, since a game may show ids to other players. */
static void name_guest(const hello *greeting, ticket_claims *claims)
{
    uint8_t id[GUEST_ID_BYTES];
    if (greeting->has_guest)
        crypto_generichash(id, sizeof id, greeting->guest, sizeof greeting->guest, NULL, 0);
    else
        randombytes_buf(id, sizeof id);
    const char *start = greeting->has_guest ? GUEST_ID_PREFIX : JOIN_ONCE_PREFIX;
    size_t prefix = strlen(start);
    memcpy(claims->player, start, prefix);
    sodium_bin2hex(claims->player + prefix, sizeof claims->player - prefix, id, sizeof id);
    memcpy(claims->session, greeting->session, sizeof claims->session);
}

bool gate_identify(gate *self, visitor *newcomer, const message *greeting, int64_t now,
                   net_applicant *applicant, error *refusal)
{
    hello said;
    ticket_claims *claims = &newcomer->identity.claims;
    if (!hello_read(greeting->data, greeting->size, &said, refusal))
        return false;
    if (newcomer->shown == CREDENTIAL_NONE)
        name_guest(&said, claims);
    if (newcomer->shown == CREDENTIAL_TICKET &&
        !used_tickets_add(&self->spent, newcomer->signature, claims->expires, now, refusal))
        return false;

    join_request *join = &applicant->join;
    memcpy(applicant->session, claims->session, sizeof applicant->session);
    memcpy(join->id, claims->player, sizeof join->id);
    memcpy(join->data, claims->data, sizeof join->data);
    memcpy(join->name, said.name, sizeof join->name);
    join->login = newcomer->identity.login;
    join->resuming = newcomer->shown == CREDENTIAL_RESUME_TOKEN;
    join->verify = said.verify;
    return true;
}

void gate_write_pass(const gate *self, const visitor *newcomer, control_writer *writer)
{
    credential pass;
    resume_token_issue(&newcomer->identity, self->pass_key, &pass);
    control_begin(writer, "pass", 1);
    control_put_bytes_entry(writer, "pass", pass.shown, pass.size);
}

void gate_refund(gate *self, const visitor *newcomer)
{
    if (newcomer->shown == CREDENTIAL_TICKET)
        used_tickets_remove(&self->spent, newcomer->signature);
}
