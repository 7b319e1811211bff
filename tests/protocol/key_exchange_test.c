#include "protocol/secure/key_exchange.h"
#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>
#include <sodium.h>
#include <string.h>

static control_writer writer;
static error problem;

static void start(void)
{
    cr_assert_geq(sodium_init(), 0);
}

static void stop(void)
{
    control_writer_free(&writer);
}

TestSuite(key_exchange, .init = start, .fini = stop);

typedef struct conditions {
    uint8_t client_secret, server_secret, server_key;
    size_t damaged; /* which byte of the offer and then the answer, from 1 */
} conditions;

static message transmit(size_t *damaged)
{
    if (*damaged && *damaged <= writer.bytes.count)
        writer.bytes.items[*damaged - 1] ^= 1;
    *damaged -= *damaged < writer.bytes.count ? *damaged : writer.bytes.count;
    return control_as_message(&writer);
}

/* Whether the two ends finish with keys that match. */
static bool agree(conditions given, connection_keys *client_keys)
{
    credential ticket = { CREDENTIAL_TICKET, .size = 3, .token = "a.b" }, offered;
    key_exchange client = { .secret[1] = given.client_secret };
    key_exchange server = { .secret[1] = given.server_secret };
    connection_keys server_keys;

    key_exchange_write_offer(&client, &ticket, &writer);
    message offer = transmit(&given.damaged);
    if (!key_exchange_read_offer(&server, &offer, &offered, &problem))
        return false;
    offered.key[0] = given.server_key;
    if (!key_exchange_write_answer(&server, &offered, &writer, &server_keys, &problem))
        return false;
    message answer = transmit(&given.damaged);
    return key_exchange_read_answer(&client, &ticket, &answer, client_keys, &problem) &&
           memcmp(client_keys->cipher.out.key, server_keys.cipher.in.key, CIPHER_KEY_BYTES) == 0 &&
           memcmp(client_keys->cipher.in.key, server_keys.cipher.out.key, CIPHER_KEY_BYTES) == 0 &&
           memcmp(client_keys->resume, server_keys.resume, sizeof server_keys.resume) == 0;
}

Test(key_exchange, either_ends_randomness_gives_new_keys_and_no_key_is_used_twice)
{
    connection_keys first, second, third;
    cr_assert(agree((conditions){ 0 }, &first));
    cr_assert(agree((conditions){ .client_secret = 1 }, &second));
    cr_assert(agree((conditions){ .server_secret = 1 }, &third));
    const uint8_t *keys[] = { first.cipher.out.key, first.cipher.in.key, first.resume,
                              second.cipher.out.key, third.cipher.out.key };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        for (size_t j = 0; j < i; j++)
            cr_assert_arr_neq(keys[i], keys[j], CIPHER_KEY_BYTES);
}

Test(key_exchange, a_server_without_the_credentials_key_gets_other_keys)
{
    cr_assert_not(agree((conditions){ .server_key = 1 }, &(connection_keys){ 0 }));
}

Test(key_exchange, every_byte_of_both_messages_is_bound_into_the_keys)
{
    enum { OFFER_BYTES = 71, ANSWER_BYTES = 51 };
    connection_keys keys;
    for (size_t byte = 1; byte <= OFFER_BYTES + ANSWER_BYTES; byte++)
        cr_assert_not(agree((conditions){ .damaged = byte }, &keys), "byte %zu", byte);
    cr_assert(agree((conditions){ .damaged = OFFER_BYTES + ANSWER_BYTES + 1 }, &keys));
}

Test(key_exchange, a_key_that_would_fix_the_shared_secret_is_refused)
{
    key_exchange server = { .secret = "anything", .their_key = { 0 } };
    cr_assert_not(key_exchange_write_answer(&server, &(credential){ 0 }, &writer,
                                            &(connection_keys){ 0 }, &problem));
    cr_assert_not_null(strstr(problem.text, "weak"));
}

Test(key_exchange, another_version_is_named_whatever_its_first_message_is_called)
{
    control_begin(&writer, "salute", 1);
    control_put_number_entry(&writer, "version", 7);
    message offer = control_as_message(&writer);
    cr_assert_not(
        key_exchange_read_offer(&(key_exchange){ 0 }, &offer, &(credential){ 0 }, &problem));
    cr_assert_str_eq(problem.text, "the client speaks protocol version 7, the server 1");
}

Test(key_exchange, a_client_that_needs_the_directory_refuses_a_server_without_one)
{
    key_exchange client = { .secret = "client", .finds = true }, server = { .secret = "server" };
    credential none = { 0 };
    connection_keys keys;
    key_exchange_write_offer(&client, &none, &writer);
    message sent = control_as_message(&writer);
    cr_assert(key_exchange_read_offer(&server, &sent, &none, &problem) && server.finds);
    server.finds = false; /* as version 1.0 skips the key */
    cr_assert(key_exchange_write_answer(&server, &none, &writer, &keys, &problem));
    sent = control_as_message(&writer);
    cr_assert_not(key_exchange_read_answer(&client, &none, &sent, &keys, &problem));
    cr_assert_eq(problem.cause, TW_CAUSE_INCOMPATIBLE);
}

Test(key_exchange, an_oversize_credential_is_refused)
{
    static const uint8_t zeros[CREDENTIAL_MAX_TOKEN + 1];
    control_begin(&writer, "offer", 3);
    control_put_number_entry(&writer, "version", WIRE_VERSION);
    control_put_bytes_entry(&writer, "key", zeros, KEY_EXCHANGE_BYTES);
    control_put_bytes_entry(&writer, "pass", zeros, sizeof zeros);
    message offer = control_as_message(&writer);
    cr_assert_not(
        key_exchange_read_offer(&(key_exchange){ 0 }, &offer, &(credential){ 0 }, &problem));
    cr_assert_str_eq(problem.text, "the pass is over 6000 bytes");
}
