#include "protocol/secure/exchange.h"
#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <string.h>

static message_writer writer;
static error problem;

static void start(void)
{
    cr_assert_geq(sodium_init(), 0);
}

static void stop(void)
{
    message_writer_free(&writer);
}

TestSuite(exchange, .init = start, .fini = stop);

typedef struct conditions {
    uint8_t client_secret, server_secret, server_key;
    size_t damaged; /* which byte of the offer and then the answer, from 1 */
} conditions;

static letter carry(size_t *damaged)
{
    if (*damaged && *damaged <= writer.bytes.count)
        writer.bytes.items[*damaged - 1] ^= 1;
    *damaged -= *damaged < writer.bytes.count ? *damaged : writer.bytes.count;
    return handshake_letter(&writer);
}

/* Whether the two ends finish with keys that match. */
static bool agree(conditions given, exchange_keys *ours)
{
    credential held = { CREDENTIAL_TICKET, .size = 3, .shown = "a.b" }, shown;
    exchange client = { .secret[1] = given.client_secret };
    exchange server = { .secret[1] = given.server_secret };
    exchange_keys theirs;

    exchange_write_offer(&client, &held, &writer);
    letter offer = carry(&given.damaged);
    if (!exchange_read_offer(&server, &offer, &shown, &problem))
        return false;
    shown.key[0] = given.server_key;
    if (!exchange_write_answer(&server, &shown, &writer, &theirs, &problem))
        return false;
    letter answer = carry(&given.damaged);
    return exchange_read_answer(&client, &held, &answer, ours, &problem) &&
           memcmp(ours->seal.out.key, theirs.seal.in.key, SEAL_KEY_BYTES) == 0 &&
           memcmp(ours->seal.in.key, theirs.seal.out.key, SEAL_KEY_BYTES) == 0 &&
           memcmp(ours->resume, theirs.resume, sizeof theirs.resume) == 0;
}

Test(exchange, either_ends_randomness_gives_new_keys_and_no_key_serves_twice)
{
    exchange_keys first, second, third;
    cr_assert(agree((conditions){ 0 }, &first));
    cr_assert(agree((conditions){ .client_secret = 1 }, &second));
    cr_assert(agree((conditions){ .server_secret = 1 }, &third));
    const uint8_t *keys[] = { first.seal.out.key, first.seal.in.key, first.resume,
                              second.seal.out.key, third.seal.out.key };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t j = 0; j < i; j++)
            cr_assert_arr_neq(keys[i], keys[j], SEAL_KEY_BYTES);
}

Test(exchange, a_server_without_the_credentials_key_gets_other_keys)
{
    cr_assert_not(agree((conditions){ .server_key = 1 }, &(exchange_keys){ 0 }));
}

Test(exchange, every_byte_of_both_messages_is_bound_into_the_keys)
{
    enum { OFFER_BYTES = 71, ANSWER_BYTES = 51 };
    exchange_keys keys;
    for (size_t byte = 1; byte <= OFFER_BYTES + ANSWER_BYTES; byte++)
        cr_assert_not(agree((conditions){ .damaged = byte }, &keys), "byte %zu", byte);
    cr_assert(agree((conditions){ .damaged = OFFER_BYTES + ANSWER_BYTES + 1 }, &keys));
}

Test(exchange, a_key_that_would_fix_the_shared_secret_is_refused)
{
    exchange server = { .secret = "anything", .their_key = { 0 } };
    cr_assert_not(exchange_write_answer(&server, &(credential){ 0 }, &writer, &(exchange_keys){ 0 },
                                        &problem));
    cr_assert_not_null(strstr(problem.text, "weak"));
}

Test(exchange, another_version_is_named_whatever_its_first_message_is_called)
{
    message_begin(&writer, "salute", 1);
    message_put_number_entry(&writer, "version", 7);
    letter offer = handshake_letter(&writer);
    cr_assert_not(exchange_read_offer(&(exchange){ 0 }, &offer, &(credential){ 0 }, &problem));
    cr_assert_str_eq(problem.text, "the client speaks protocol version 7, the server 1");
}

Test(exchange, an_oversize_credential_is_refused)
{
    static const uint8_t zeros[CREDENTIAL_MAX_SHOWN + 1];
    message_begin(&writer, "offer", 3);
    message_put_number_entry(&writer, "version", WIRE_VERSION);
    handshake_put_bytes(&writer, "key", zeros, EXCHANGE_KEY_BYTES);
    handshake_put_bytes(&writer, "pass", zeros, sizeof zeros);
    letter offer = handshake_letter(&writer);
    cr_assert_not(exchange_read_offer(&(exchange){ 0 }, &offer, &(credential){ 0 }, &problem));
    cr_assert_str_eq(problem.text, "the pass is over 6000 bytes");
}
