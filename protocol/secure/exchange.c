#include "protocol/secure/exchange.h"

#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"

#include <inttypes.h>
#include <sodium.h>
#include <string.h>

static const char *const credential_names[] = {
    [CREDENTIAL_TICKET] = "ticket",
    [CREDENTIAL_PASS] = "pass",
};

/* Keys. */

static void hash(uint8_t digest[EXCHANGE_KEY_BYTES], const void *data, size_t size)
{
    crypto_generichash(digest, EXCHANGE_KEY_BYTES, data, size, NULL, 0);
}

static void expand(uint8_t *key, const uint8_t *root, const char *purpose)
{
    crypto_generichash(key, EXCHANGE_KEY_BYTES, (const uint8_t *)purpose, strlen(purpose), root,
                       EXCHANGE_KEY_BYTES);
}

static bool derive(exchange *self, const credential *shared, const letter *answer, bool for_client,
                   exchange_keys *keys, error *problem)
{
    uint8_t mixed[3][EXCHANGE_KEY_BYTES], root[EXCHANGE_KEY_BYTES];
    bool sound = crypto_scalarmult(mixed[0], self->secret, self->their_key) == 0;
    memcpy(mixed[1], self->offer_hash, EXCHANGE_KEY_BYTES);
    hash(mixed[2], answer->data, answer->size);
    crypto_generichash(root, sizeof root, (const uint8_t *)mixed, sizeof mixed, shared->key,
                       sizeof shared->key);

    *keys = (exchange_keys){ 0 };
    expand(keys->seal.out.key, root, for_client ? "tickwire client" : "tickwire server");
    expand(keys->seal.in.key, root, for_client ? "tickwire server" : "tickwire client");
    expand(keys->resume, root, "tickwire resume");

    sodium_memzero(mixed, sizeof mixed);
    sodium_memzero(root, sizeof root);
    sodium_memzero(self, sizeof *self);
    return sound || error_fail(problem, "the handshake's key is a weak point of the curve");
}

static void put_key(const exchange *self, message_writer *writer)
{
    uint8_t key[EXCHANGE_KEY_BYTES];
    crypto_scalarmult_base(key, self->secret);
    handshake_put_bytes(writer, "key", key, sizeof key);
}

static bool get_key(exchange *self, const message *parsed, error *problem)
{
    return handshake_get_bytes(parsed, "key", self->their_key, EXCHANGE_KEY_BYTES) ==
               EXCHANGE_KEY_BYTES ||
           error_fail(problem, "the handshake has no key of %d bytes", EXCHANGE_KEY_BYTES);
}

/* The client. */

void exchange_write_offer(exchange *self, const credential *held, message_writer *writer)
{
    message_begin(writer, "offer", held->kind == CREDENTIAL_NONE ? 2 : 3);
    message_put_number_entry(writer, "version", WIRE_VERSION);
    put_key(self, writer);
    if (held->kind != CREDENTIAL_NONE)
        handshake_put_bytes(writer, credential_names[held->kind], held->shown, held->size);
    hash(self->offer_hash, writer->bytes.items, writer->bytes.count);
}

bool exchange_read_answer(exchange *self, const credential *held, const letter *answer,
                          exchange_keys *keys, error *problem)
{
    message parsed;
    if (!message_parse(&parsed, answer->data, answer->size, problem))
        return false;
    bool read = (message_is(&parsed, "answer") ||
                 error_fail(problem, "the server did not answer the handshake")) &&
                get_key(self, &parsed, problem);
    message_free(&parsed);
    return read && derive(self, held, answer, true, keys, problem);
}

/* The server. */

/* The version is looked at before the type, since a later one may begin differently. */
static bool check_version(const message *parsed, error *refusal)
{
    uint64_t version;
    bool stated = message_get_number(&parsed->root, "version", UINT64_MAX, &version);
    if (stated && version != WIRE_VERSION)
        return error_fail_as(refusal, TW_CAUSE_INCOMPATIBLE,
                             "the client speaks protocol version %" PRIu64 ", the server %d",
                             version, WIRE_VERSION);
    return (stated && message_is(parsed, "offer")) ||
           error_fail(refusal, "the first message must be an offer with a protocol version");
}

static bool get_credential(const message *parsed, credential *shown, error *refusal)
{
    *shown = (credential){ 0 };
    for (credential_kind kind = CREDENTIAL_TICKET; kind <= CREDENTIAL_PASS; kind++) {
        const char *name = credential_names[kind];
        size_t size = handshake_get_bytes(parsed, name, shown->shown, sizeof shown->shown);
        if (size > sizeof shown->shown)
            return error_fail(refusal, "the %s is over %d bytes", name, CREDENTIAL_MAX_SHOWN);
        if (size) {
            shown->kind = kind;
            shown->size = size;
            break;
        }
    }
    return true;
}

bool exchange_read_offer(exchange *self, const letter *offer, credential *shown, error *refusal)
{
    message parsed;
    if (!message_parse(&parsed, offer->data, offer->size, refusal))
        return false;
    bool read = check_version(&parsed, refusal) && get_key(self, &parsed, refusal) &&
                get_credential(&parsed, shown, refusal);
    message_free(&parsed);
    hash(self->offer_hash, offer->data, offer->size);
    return read;
}

bool exchange_write_answer(exchange *self, const credential *shown, message_writer *writer,
                           exchange_keys *keys, error *refusal)
{
    message_begin(writer, "answer", 1);
    put_key(self, writer);
    letter answer = handshake_letter(writer);
    return derive(self, shown, &answer, false, keys, refusal);
}
