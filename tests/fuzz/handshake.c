/* Both ends of the handshake: offers, tickets, resume tokens and hellos into the server's auth, and
 * tickets, answers and goodbyes into the client's side. Whoever is admitted can resume, as the same
 * player.
 */
#include "protocol/wire/handshake.h"
#include "common/base/text.h"
#include "server/connection/auth.h"
#include "tests/fuzz/script.h"

#include <sodium.h>
#include <string.h>

enum { OFFER, HEADER, CLAIMS, TICKET, GUEST, HELLO, ANSWER, SEALED, GOODBYE, VERBS };
enum { NOW = 1700000000 };

static const ticket_secret secret = { TICKET_MIN_SECRET, "no secret, as this is only a test" };

typedef struct scene {
    auth door;
    char header[256]; /* of the next ticket, in base64 */
    bool answered;    /* so these two are set */
    auth_claim newcomer;
    cipher keys;
    control_writer written;
} scene;

static message message_of(const cue *from)
{
    return (message){ .kind = MESSAGE_RELIABLE, .data = from->data, .size = from->size };
}

static void take_offer(scene *self, message offer)
{
    control_writer answer = { 0 };
    self->answered = auth_answer_offer(&self->door, &offer, NOW, &self->newcomer, &self->keys,
                                       &answer, &(error){ 0 });
    control_writer_free(&answer);
}

static void show(scene *self, const credential *held)
{
    key_exchange_write_offer(&(key_exchange){ .secret = { 1 } }, held, &self->written);
    take_offer(self, control_as_message(&self->written));
}

/* Around the fuzzer's JSON, which it would never find its way to through base64. */
static void encode(char *text, size_t capacity, const cue *json)
{
    size_t most = (capacity - 1) / 4 * 3;
    sodium_bin2base64(text, capacity, json->data, json->size < most ? json->size : most,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
}

static void show_claims(scene *self, const cue *json)
{
    credential held = { .kind = CREDENTIAL_TICKET };
    char *text = (char *)held.token;
    size_t used = (size_t)snprintf(text, sizeof held.token, "%s.", self->header);
    encode(text + used, sizeof held.token - used, json);
    held.size = strlen(text);
    show(self, &held);
}

static bool is_text(const char *text, size_t capacity)
{
    return text_valid_length(text, capacity - 1) == strnlen(text, capacity);
}

static void greet(scene *self, message greeting)
{
    admission first = { 0 }, again = { 0 };
    error refusal;
    bool answered = self->answered;
    self->answered = false;
    if (!answered || !auth_identify(&self->door, &self->newcomer, &greeting, NOW, &first, &refusal))
        return;
    const join_request *join = &first.join;
    REQUIRE(*join->id && is_text(join->id, sizeof join->id));
    REQUIRE(is_text(join->name, sizeof join->name) && is_text(join->data, sizeof join->data));
    REQUIRE(is_text(first.session, sizeof first.session));

    credential pass;
    resume_token_issue(&self->newcomer.identity, self->door.resume_key, &pass);
    show(self, &pass);
    REQUIRE(self->answered &&
            auth_identify(&self->door, &self->newcomer, &greeting, NOW, &again, &refusal));
    REQUIRE(again.join.resuming && again.join.login == join->login);
    REQUIRE(strcmp(again.join.id, join->id) == 0 && strcmp(again.join.data, join->data) == 0);
    target_accepted++;
}

static void open_forgeries(scene *self, const cue *next)
{
    uint8_t *plain = malloc(next->size + 1);
    for (message_kind kind = MESSAGE_RELIABLE; kind <= MESSAGE_UNRELIABLE; kind++)
        REQUIRE(!cipher_decrypt(&self->keys,
                                &(message){ kind, .data = next->data, .size = next->size }, plain));
    free(plain);
}

static void read_goodbye(const cue *next)
{
    control_message parsed;
    error reason;
    if (!control_parse(&parsed, next->data, next->size, &reason))
        return;
    goodbye_read(&parsed, &reason);
    REQUIRE(is_text(reason.text, sizeof reason.text) && !strpbrk(reason.text, "\n\r\033"));
    control_free(&parsed);
}

static void perform(void *context, const cue *next)
{
    scene *self = context;
    credential held = { 0 };
    message item = message_of(next);
    error problem;
    if (next->verb == OFFER)
        take_offer(self, item);
    else if (next->verb == HEADER)
        encode(self->header, sizeof self->header, next);
    else if (next->verb == CLAIMS)
        show_claims(self, next);
    else if (next->verb == HELLO)
        greet(self, item);
    else if (next->verb == ANSWER)
        key_exchange_read_answer(&(key_exchange){ .secret = { 1 } }, &held, &item,
                                 &(connection_keys){ 0 }, &problem);
    else if (next->verb == SEALED)
        open_forgeries(self, next);
    else if (next->verb == GOODBYE)
        read_goodbye(next);
    else if (next->verb == GUEST || credential_from_ticket(&held, next->text, &problem))
        show(self, &held);
}

/* The first byte says whether the server needs tickets. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    scene self = { 0 };
    connections_config config = { .audience = "fuzzed",
                                  .secret = secret.bytes,
                                  .secret_size = data[0] % 2 ? secret.size : 0 };
    REQUIRE(auth_init(&self.door, &config, &(error){ 0 }));
    script_play(data + 1, size - 1, VERBS, perform, &self);
    auth_free(&self.door);
    control_writer_free(&self.written);
    return 0;
}

static void add_written(script *seed, uint8_t verb, control_writer *writer)
{
    script_add(seed, verb, writer->bytes.items, writer->bytes.count);
    control_writer_free(writer);
}

static void finish_seed(script *seed, seed_keeper *keep)
{
    control_writer writer = { 0 };
    hello_write(&writer, &(hello){ "tent", "Zoë", .verify = true, .has_guest = true });
    add_written(seed, HELLO, &writer);
    script_keep(seed, keep);
}

static void sow_exchange(seed_keeper *keep, const credential *held)
{
    script seed = { 0 };
    control_writer writer = { 0 };
    key_exchange server = { .secret = { 2 } };
    credential shown;
    error problem;
    REQUIRE(array_push(&seed, held->kind == CREDENTIAL_TICKET));
    key_exchange_write_offer(&(key_exchange){ .secret = { 1 } }, held, &writer);
    message offer = control_as_message(&writer);
    REQUIRE(key_exchange_read_offer(&server, &offer, &shown, &problem));
    add_written(&seed, OFFER, &writer);
    REQUIRE(key_exchange_write_answer(&server, held, &writer, &(connection_keys){ 0 }, &problem));
    add_written(&seed, ANSWER, &writer);
    goodbye_write(&writer, &(error){ "the tent is down", TW_CAUSE_ENDED });
    add_written(&seed, GOODBYE, &writer);
    script_add_text(&seed, SEALED, "longer than a number and a tag");
    finish_seed(&seed, keep);
}

void target_sow(seed_keeper *keep)
{
    char ticket[TICKET_CAPACITY];
    credential held;
    error problem;
    REQUIRE(ticket_issue(&(ticket_request){ "ann", "fuzzed", "tent", "{\"team\":1}", NOW + 60 },
                         &secret, ticket, &problem));
    REQUIRE(credential_from_ticket(&held, ticket, &problem));
    sow_exchange(keep, &held);
    sow_exchange(keep, &(credential){ 0 });

    script seed = { 0 };
    REQUIRE(array_push(&seed, true));
    script_add_text(&seed, TICKET, ticket);
    finish_seed(&seed, keep);

    REQUIRE(array_push(&seed, true));
    script_add_text(&seed, HEADER, "{\"alg\":\"HS256\",\"typ\":\"JWT\"}");
    script_add_text(&seed, CLAIMS,
                    "{\"sub\":\"\\u00e5sa\",\"aud\":[\"fair\",\"fuzzed\"],\"exp\":1.8e9,\"nbf\":1,"
                    "\"session\":null,\"data\":{\"hats\":[1,2.5,true,\"top\"]}}");
    finish_seed(&seed, keep);
}
