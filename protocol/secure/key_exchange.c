#include "protocol/secure/key_exchange.h"

#include "protocol/wire/wire.h"

#include <inttypes.h>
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

static const char *const credential_names[] = {
    [CREDENTIAL_TICKET] = "ticket",
    [CREDENTIAL_RESUME_TOKEN] = "pass",
};

/* Keys. */

static void hash(uint8_t digest[KEY_EXCHANGE_BYTES], const void *data, size_t size)
{
    crypto_generichash(digest, KEY_EXCHANGE_BYTES, data, size, NULL, 0);
}

static void expand(uint8_t *key, const uint8_t *root, const char *purpose)
{
    crypto_generichash(key, KEY_EXCHANGE_BYTES, (const uint8_t *)purpose, strlen(purpose), root,
                       KEY_EXCHANGE_BYTES);
}

static bool derive(key_exchange *self, const credential *shared, const message *answer,
                   bool for_client, connection_keys *keys, error *problem)
{
    uint8_t mixed[3][KEY_EXCHANGE_BYTES], root[KEY_EXCHANGE_BYTES];
    bool valid = crypto_scalarmult(mixed[0], self->secret, self->their_key) == 0;
    memcpy(mixed[1], self->offer_hash, KEY_EXCHANGE_BYTES);
    hash(mixed[2], answer->data, answer->size);
    crypto_generichash(root, sizeof root, (const uint8_t *)mixed, sizeof mixed, shared->key,
                       sizeof shared->key);

    *keys = (connection_keys){ 0 };
    expand(keys->cipher.out.key, root, for_client ? "tickwire client" : "tickwire server");
    expand(keys->cipher.in.key, root, for_client ? "tickwire server" : "tickwire client");
    expand(keys->resume, root, "tickwire resume");

    sodium_memzero(mixed, sizeof mixed);
    sodium_memzero(root, sizeof root);
    sodium_memzero(self, sizeof *self);
    return valid || error_fail(problem, "the handshake's key is a weak point of the curve");
}

static void put_key(const key_exchange *self, control_writer *writer)
{
    uint8_t key[KEY_EXCHANGE_BYTES];
    crypto_scalarmult_base(key, self->secret);
    control_put_bytes_entry(writer, "key", key, sizeof key);
}

static bool get_key(key_exchange *self, const control_message *parsed, error *problem)
{
    return control_get_bytes(parsed, "key", self->their_key, KEY_EXCHANGE_BYTES) ==
               KEY_EXCHANGE_BYTES ||
           error_fail(problem, "the handshake has no key of %d bytes", KEY_EXCHANGE_BYTES);
}

/* The client. */

void key_exchange_write_offer(key_exchange *self, const credential *own, control_writer *writer)
{
    control_begin(writer, "offer", 2U + (own->kind != CREDENTIAL_NONE) + self->finds);
    control_put_number_entry(writer, "version", WIRE_VERSION);
    put_key(self, writer);
    if (own->kind != CREDENTIAL_NONE)
        control_put_bytes_entry(writer, credential_names[own->kind], own->token, own->size);
    if (self->finds)
        control_put_number_entry(writer, "find", 1);
    hash(self->offer_hash, writer->bytes.items, writer->bytes.count);
}

bool key_exchange_read_answer(key_exchange *self, const credential *own, const message *answer,
                              connection_keys *keys, error *problem)
{
    control_message parsed;
    if (!control_parse(&parsed, answer->data, answer->size, problem))
        return false;
    bool read = (control_is(&parsed, "answer") ||
                 error_fail(problem, "the server did not answer the handshake")) &&
                get_key(self, &parsed, problem) &&
                (!self->finds || control_get_flag(&parsed.root, "find") ||
                 error_fail_as(problem, TW_CAUSE_INCOMPATIBLE,
                               "the server is too old to find a session: it has no directory"));
    control_free(&parsed);
    return read && derive(self, own, answer, true, keys, problem);
}

/* The server. */

/* The version is checked before the type, because a later version may start with another type. */
static bool check_version(const control_message *parsed, error *refusal)
{
    uint64_t version;
    bool stated = control_get_number(&parsed->root, "version", UINT64_MAX, &version);
    if (stated && version != WIRE_VERSION)
        return error_fail_as(refusal, TW_CAUSE_INCOMPATIBLE,
                             "the client speaks protocol version %" PRIu64 ", the server %d",
                             version, WIRE_VERSION);
    return (stated && control_is(parsed, "offer")) ||
           error_fail(refusal, "the first message must be an offer with a protocol version");
}

static bool get_credential(const control_message *parsed, credential *presented, error *refusal)
{
    *presented = (credential){ 0 };
    for (credential_kind kind = CREDENTIAL_TICKET; kind <= CREDENTIAL_RESUME_TOKEN; kind++) {
        const char *name = credential_names[kind];
        size_t size = control_get_bytes(parsed, name, presented->token, sizeof presented->token);
        if (size > sizeof presented->token)
            return error_fail(refusal, "the %s is over %d bytes", name, CREDENTIAL_MAX_TOKEN);
        if (size) {
            presented->kind = kind;
            presented->size = size;
            break;
        }
    }
    return true;
}

bool key_exchange_read_offer(key_exchange *self, const message *offer, credential *presented,
                             error *refusal)
{
    control_message parsed;
    if (!control_parse(&parsed, offer->data, offer->size, refusal))
        return false;
    bool read = check_version(&parsed, refusal) && get_key(self, &parsed, refusal) &&
                get_credential(&parsed, presented, refusal);
    self->finds = control_get_flag(&parsed.root, "find");
    control_free(&parsed);
    hash(self->offer_hash, offer->data, offer->size);
    return read;
}

bool key_exchange_write_answer(key_exchange *self, const credential *presented,
                               control_writer *writer, connection_keys *keys, error *refusal)
{
    control_begin(writer, "answer", 1U + self->finds);
    put_key(self, writer);
    if (self->finds)
        control_put_number_entry(writer, "find", 1);
    message answer = control_as_message(writer);
    return derive(self, presented, &answer, false, keys, refusal);
}
