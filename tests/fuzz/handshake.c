/* Both ends of the handshake: offers, tickets, resume tokens and hellos into the server's auth, and
 * tickets, answers and goodbyes into the client's side. Every admitted client must be able to
 * resume as the same player. connecting.c has a whole client. */
#include "protocol/wire/handshake.h"
#include "common/base/address.h"
#include "common/base/text.h"
#include "common/tickets/json_text.h"
#include "server/connection/auth.h"
#include "server/connection/redirect_ticket.h"
#include "tests/fuzz/connecting.h"

#include <sodium.h>
#include <string.h>

enum { OFFER, HEADER, CLAIMS, TICKET, GUEST, HELLO, ANSWER, ENCRYPTED, GOODBYE, REDIRECTED, VERBS };
enum { NEEDS_TICKETS = 1, IS_CLIENT = 2 }; /* bits of an input's first byte */
enum { NOW = 1700000000 };

static const ticket_secret secret = { TICKET_MIN_SECRET, "no secret, as this is only a test" };
static const uint8_t ticket_key[REDIRECT_KEY_BYTES] = "for redirects";

typedef struct fuzz_state {
    auth auth;
    char header[256]; /* of the next ticket, in base64 */
    bool answered;    /* if true, `attempt` and `keys` are set */
    auth_attempt attempt;
    cipher keys;
    control_writer written;
} fuzz_state;

static message message_of(const command *from)
{
    return (message){ .kind = MESSAGE_RELIABLE, .data = from->data, .size = from->size };
}

static void receive_offer(fuzz_state *self, message offer)
{
    control_writer answer = { 0 };
    self->answered = auth_answer_offer(&self->auth, &offer, NOW, &self->attempt, &self->keys,
                                       &answer, &(error){ 0 });
    control_writer_free(&answer);
}

static void offer_credential(fuzz_state *self, const credential *client_credential)
{
    key_exchange_write_offer(&(key_exchange){ .secret = { 1 } }, client_credential, &self->written);
    receive_offer(self, control_as_message(&self->written));
}

/* Encodes the fuzzer's JSON, since mutating base64 would almost never produce valid JSON. */
static void encode(char *text, size_t capacity, const command *json)
{
    size_t most = (capacity - 1) / 4 * 3;
    sodium_bin2base64(text, capacity, json->data, json->size < most ? json->size : most,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

/* Whatever Jansson can read must be accepted, with the same members. */
static void compare_with_jansson(const command *json)
{
    json_text parsed;
    bool accepted = json_text_parse(&parsed, (const char *)json->data, json->size, &(error){ 0 });
    json_t *expected =
        json_loadb((const char *)json->data, json->size, JSON_REJECT_DUPLICATES, NULL);
    REQUIRE(accepted || !expected || json->size > JSON_TEXT_MAX ||
            memchr(json->data, 0, json->size));
    for (void *member = json_object_iter(expected); accepted && member;
         member = json_object_iter_next(expected, member)) {
        json_span value = json_text_member(&parsed, json_object_iter_key(member));
        json_t *actual = json_loadb(value.start, value.size, JSON_DECODE_ANY, NULL);
        REQUIRE(json_equal(actual, json_object_iter_value(member)));
        json_decref(actual);
    }
    json_decref(expected);
    json_text_free(&parsed);
}

static void offer_claims(fuzz_state *self, const command *json)
{
    compare_with_jansson(json);
    credential client_credential = { .kind = CREDENTIAL_TICKET };
    char *text = (char *)client_credential.token;
    size_t used = (size_t)snprintf(text, sizeof client_credential.token, "%s.", self->header);
    encode(text + used, sizeof client_credential.token - used, json);
    client_credential.size = strlen(text);
    offer_credential(self, &client_credential);
}

/* As from another daemon, which has the key. */
static void offer_redirect_ticket(fuzz_state *self, const command *contents)
{
    enum { NONCE = crypto_secretbox_NONCEBYTES, OVERHEAD = NONCE + crypto_secretbox_MACBYTES };
    credential ticket = { CREDENTIAL_RESUME_TOKEN, .size = OVERHEAD + contents->size };
    if (ticket.size > sizeof ticket.token)
        return;
    crypto_secretbox_easy(ticket.token + NONCE, contents->data, contents->size, ticket.token,
                          ticket_key);
    offer_credential(self, &ticket);
}

static bool is_text(const char *text, size_t capacity)
{
    return text_valid_length(text, capacity - 1) == strnlen(text, capacity);
}

static void receive_hello(fuzz_state *self, message hello_message)
{
    admission first = { 0 }, again = { 0 };
    error refusal;
    bool answered = self->answered;
    self->answered = false;
    if (!answered ||
        !auth_identify(&self->auth, &self->attempt, &hello_message, NOW, &first, &refusal))
        return;
    const join_request *join = &first.join;
    REQUIRE(*join->id && is_text(join->id, sizeof join->id));
    REQUIRE(is_text(join->name, sizeof join->name) && is_text(join->data, sizeof join->data));
    REQUIRE(is_text(first.session, sizeof first.session));

    credential token;
    resume_token_issue(&self->attempt.identity, self->auth.resume_key, &token);
    offer_credential(self, &token);
    REQUIRE(self->answered &&
            auth_identify(&self->auth, &self->attempt, &hello_message, NOW, &again, &refusal));
    REQUIRE(again.join.resuming && again.join.login == join->login);
    REQUIRE(strcmp(again.join.id, join->id) == 0 && strcmp(again.join.data, join->data) == 0);
    target_accepted++;
}

static void decrypt_forgeries(fuzz_state *self, const command *next)
{
    uint8_t *plain = malloc(next->size + 1);
    for (message_kind kind = MESSAGE_RELIABLE; kind <= MESSAGE_UNRELIABLE; kind++)
        REQUIRE(!cipher_decrypt(&self->keys,
                                &(message){ kind, .data = next->data, .size = next->size }, plain));
    free(plain);
}

static void read_goodbye(const command *next)
{
    control_message parsed;
    error reason;
    if (!control_parse(&parsed, next->data, next->size, &reason))
        return;
    redirect to;
    if (redirect_read(&parsed, &to))
        address_parse_url(to.address, &(host_port){ 0 }, &reason);
    goodbye_read(&parsed, &reason);
    REQUIRE(is_text(reason.text, sizeof reason.text) && !strpbrk(reason.text, "\n\r\033"));
    control_free(&parsed);
}

static void execute(void *context, const command *next)
{
    fuzz_state *self = context;
    credential client_credential = { 0 };
    message payload = message_of(next);
    error problem;
    if (next->verb == OFFER)
        receive_offer(self, payload);
    else if (next->verb == HEADER)
        encode(self->header, sizeof self->header, next);
    else if (next->verb == CLAIMS)
        offer_claims(self, next);
    else if (next->verb == HELLO)
        receive_hello(self, payload);
    else if (next->verb == ANSWER)
        key_exchange_read_answer(&(key_exchange){ .secret = { 1 } }, &client_credential, &payload,
                                 &(connection_keys){ 0 }, &problem);
    else if (next->verb == ENCRYPTED)
        decrypt_forgeries(self, next);
    else if (next->verb == GOODBYE)
        read_goodbye(next);
    else if (next->verb == REDIRECTED)
        offer_redirect_ticket(self, next);
    else if (next->verb == GUEST ||
             credential_from_ticket(&client_credential, next->text, &problem))
        offer_credential(self, &client_credential);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    if (data[0] & IS_CLIENT) {
        connecting_run(data + 1, size - 1);
        return 0;
    }
    fuzz_state self = { 0 };
    connections_config config = { .audience = "fuzzed",
                                  .secret = secret.bytes,
                                  .secret_size = data[0] & NEEDS_TICKETS ? secret.size : 0,
                                  .ticket_key = ticket_key };
    REQUIRE(auth_init(&self.auth, &config, &(error){ 0 }));
    script_run(data + 1, size - 1, VERBS, execute, &self);
    auth_free(&self.auth);
    control_writer_free(&self.written);
    return 0;
}

static void add_written(script *seed, uint8_t verb, control_writer *writer)
{
    script_add(seed, verb, writer->bytes.items, writer->bytes.count);
    control_writer_free(writer);
}

static void finish_seed(script *seed, seed_sink *emit)
{
    control_writer writer = { 0 };
    hello_write(&writer,
                &(hello){ "lobby", "Zoë", .verify = true, .has_guest = true, .find = "{}" });
    add_written(seed, HELLO, &writer);
    writer = (control_writer){ 0 };
    redirect_write(&writer, &(redirect){ "https://[::1]:8080/", .ticket_size = 1 });
    add_written(seed, GOODBYE, &writer);
    script_emit(seed, emit);
}

static void make_exchange_seed(seed_sink *emit, const credential *client_credential)
{
    script seed = { 0 };
    control_writer writer = { 0 };
    key_exchange server = { .secret = { 2 } };
    credential offered;
    error problem;
    REQUIRE(array_push(&seed, client_credential->kind == CREDENTIAL_TICKET));
    key_exchange_write_offer(&(key_exchange){ .secret = { 1 } }, client_credential, &writer);
    message offer = control_as_message(&writer);
    REQUIRE(key_exchange_read_offer(&server, &offer, &offered, &problem));
    add_written(&seed, OFFER, &writer);
    REQUIRE(key_exchange_write_answer(&server, client_credential, &writer, &(connection_keys){ 0 },
                                      &problem));
    add_written(&seed, ANSWER, &writer);
    goodbye_write(&writer, &(error){ "the session has ended", TW_CAUSE_ENDED });
    add_written(&seed, GOODBYE, &writer);
    script_add_text(&seed, ENCRYPTED, "longer than a number and a tag");
    finish_seed(&seed, emit);
}

static void make_redirected_seed(seed_sink *emit)
{
    enum { NONCE = crypto_secretbox_NONCEBYTES };
    redirect issued;
    uint8_t plain[sizeof issued.ticket];
    admission request = { .session = "lobby", .join = { .id = "ann", .data = "{}", .login = 7 } };
    REQUIRE(redirect_ticket_issue(&request, NOW, ticket_key, &issued));
    size_t size = issued.ticket_size - NONCE;
    REQUIRE(
        !crypto_secretbox_open_easy(plain, issued.ticket + NONCE, size, issued.ticket, ticket_key));
    script seed = { 0 };
    REQUIRE(array_push(&seed, NEEDS_TICKETS));
    script_add(&seed, REDIRECTED, plain, size - crypto_secretbox_MACBYTES);
    finish_seed(&seed, emit);
}

void target_make_seeds(seed_sink *emit)
{
    connecting_make_seeds(IS_CLIENT, emit);
    make_redirected_seed(emit);

    char ticket[TICKET_CAPACITY];
    credential client_credential;
    error problem;
    REQUIRE(ticket_issue(&(ticket_request){ "ann", "fuzzed", "lobby", "{\"team\":1}", NOW + 60 },
                         &secret, ticket, &problem));
    REQUIRE(credential_from_ticket(&client_credential, ticket, &problem));
    make_exchange_seed(emit, &client_credential);
    make_exchange_seed(emit, &(credential){ 0 });

    script seed = { 0 };
    REQUIRE(array_push(&seed, NEEDS_TICKETS));
    script_add_text(&seed, TICKET, ticket);
    finish_seed(&seed, emit);

    REQUIRE(array_push(&seed, NEEDS_TICKETS));
    script_add_text(&seed, HEADER, "{\"alg\":\"HS256\",\"typ\":\"JWT\"}");
    script_add_text(&seed, CLAIMS,
                    "{\"sub\":\"\\u00e5sa\",\"aud\":[\"fair\",\"fuzzed\"],\"exp\":1.8e9,\"nbf\":1,"
                    "\"session\":null,\"data\":{\"hats\":[1,2.5,true,\"top\"]}}");
    script_add_text(
        &seed, CLAIMS,
        "{\"sub\":\"a\", \"aud\":\"fuzzed\", \"exp\":1e999, \"nbf\":null, \"\\u0000\":0.1,"
        "\"data\":[18446744073709551615, \"\\ud83d\\ude00\\ud83d\\\\\"]}");
    finish_seed(&seed, emit);
}
