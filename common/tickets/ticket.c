#include "common/tickets/ticket.h"

#include <assert.h>
#include <jansson.h>
#include <sodium.h>
#include <string.h>

#define BASE64 sodium_base64_VARIANT_URLSAFE_NO_PADDING

/* A backend often sets `nbf` to its current time, and its clock may be ahead of ours. */
enum { EARLY_LEEWAY_SECONDS = 60 };

void ticket_sign(const void *body, size_t size, const ticket_secret *secret,
                 uint8_t signature[TICKET_SIGNATURE_BYTES])
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, secret->bytes, secret->size);
    crypto_auth_hmacsha256_update(&state, body, size);
    crypto_auth_hmacsha256_final(&state, signature);
    sodium_memzero(&state, sizeof state);
}

/* Reading. */

static json_t *decode_part(const char *from, const char *to)
{
    uint8_t json[TICKET_MAX_BODY];
    size_t size;
    if (sodium_base642bin(json, sizeof json, from, (size_t)(to - from), "=", &size, NULL, BASE64))
        return NULL;
    return json_loadb((const char *)json, size, JSON_REJECT_DUPLICATES, NULL);
}

static bool equals_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static bool check_header(const json_t *header, error *refusal)
{
    if (!equals_text(json_object_get(header, "alg"), "HS256"))
        return error_fail(refusal, "the ticket's alg is not HS256, and no other is accepted");
    return !json_object_get(header, "crit") ||
           error_fail(refusal, "the ticket's crit asks for an extension, and none is known");
}

static bool check_audience(const json_t *aud, const char *audience, error *refusal)
{
    bool found = equals_text(aud, audience);
    for (size_t i = 0; i < json_array_size(aud); i++)
        found |= equals_text(json_array_get(aud, i), audience);
    return found || error_fail(refusal, "the ticket is for another audience: its aud must be '%s'",
                               audience);
}

static bool check_times(const json_t *payload, int64_t now, ticket_claims *claims, error *refusal)
{
    const json_t *expires = json_object_get(payload, "exp"), *nbf = json_object_get(payload, "nbf");
    if (!json_is_number(expires) || (nbf && !json_is_number(nbf)))
        return error_fail(refusal, "the ticket's exp, and any nbf, must be seconds since 1970");
    claims->expires = json_number_value(expires);
    if ((double)now >= claims->expires)
        return error_fail(refusal, "the ticket has expired");
    if ((double)now + EARLY_LEEWAY_SECONDS < json_number_value(nbf))
        return error_fail(refusal, "the ticket is not valid yet");
    return true;
}

static bool copy_text(char *copy, size_t capacity, const json_t *value)
{
    if (!json_is_string(value) || json_string_length(value) >= capacity)
        return false;
    memcpy(copy, json_string_value(value), json_string_length(value) + 1);
    return true;
}

/* A null claim counts as absent, because many backends write null for a missing value. */
static const json_t *optional_claim(const json_t *payload, const char *name)
{
    const json_t *value = json_object_get(payload, name);
    return json_is_null(value) ? NULL : value;
}

static bool copy_claims(const json_t *payload, ticket_claims *claims, error *refusal)
{
    if (!copy_text(claims->player, sizeof claims->player, json_object_get(payload, "sub")) ||
        !*claims->player)
        return error_fail(refusal, "the ticket's sub must be a string of 1 to %d bytes",
                          TICKET_MAX_PLAYER);
    if (strncmp(claims->player, GUEST_ID_PREFIX, strlen(GUEST_ID_PREFIX)) == 0)
        return error_fail(refusal, "the ticket's sub may not begin with '" GUEST_ID_PREFIX "'");

    const json_t *session = optional_claim(payload, "session");
    const json_t *data = optional_claim(payload, "data");
    if (session && !copy_text(claims->session, sizeof claims->session, session))
        return error_fail(refusal, "the ticket's session must be a string of at most %d bytes",
                          TICKET_MAX_SESSION);
    if (data && json_dumpb(data, claims->data, TICKET_MAX_DATA, JSON_COMPACT | JSON_ENCODE_ANY) >
                    TICKET_MAX_DATA)
        return error_fail(refusal, "the ticket's data is over %d bytes of JSON", TICKET_MAX_DATA);
    return true;
}

bool ticket_read(const void *body, size_t size, const char *audience, int64_t now,
                 ticket_claims *claims, error *refusal)
{
    const char *text = body;
    const char *dot = memchr(text, '.', size);
    json_t *header = dot ? decode_part(text, dot) : NULL;
    json_t *payload = dot ? decode_part(dot + 1, text + size) : NULL;

    *claims = (ticket_claims){ 0 };
    bool valid = ((json_is_object(header) && json_is_object(payload)) ||
                  error_fail(refusal, "the ticket's header and claims must be JSON objects, with "
                                      "no key twice, in base64url")) &&
                 check_header(header, refusal) &&
                 check_audience(json_object_get(payload, "aud"), audience, refusal) &&
                 check_times(payload, now, claims, refusal) &&
                 copy_claims(payload, claims, refusal);
    json_decref(header);
    json_decref(payload);
    return valid;
}

/* Issuing. */

static json_t *build_payload(const ticket_request *request, error *problem)
{
    json_error_t json_error;
    json_t *data = request->data ? json_loads(request->data, JSON_DECODE_ANY, &json_error) : NULL;
    if (request->data && !data) {
        error_set(problem, "the ticket's data is not JSON: %s", json_error.text);
        return NULL;
    }
    uint8_t unique[12];
    char unique_text[sodium_base64_ENCODED_LEN(sizeof unique, BASE64)];
    randombytes_buf(unique, sizeof unique);
    sodium_bin2base64(unique_text, sizeof unique_text, unique, sizeof unique, BASE64);

    json_t *claims = json_pack_ex(&json_error, 0, "{ss ss ss* sI ss so*}", "sub", request->player,
                                  "aud", request->audience, "session", request->session, "exp",
                                  (json_int_t)request->expires, "jti", unique_text, "data", data);
    if (!claims)
        error_set(problem, "cannot write the ticket's claims: %s", json_error.text);
    return claims;
}

static void append_part(char ticket[TICKET_CAPACITY], const void *bytes, size_t size)
{
    size_t length = strlen(ticket);
    if (length)
        ticket[length++] = '.';
    assert(length + sodium_base64_ENCODED_LEN(size, BASE64) <= TICKET_CAPACITY);
    sodium_bin2base64(ticket + length, TICKET_CAPACITY - length, bytes, size, BASE64);
}

bool ticket_issue(const ticket_request *request, const ticket_secret *secret,
                  char ticket[TICKET_CAPACITY], error *problem)
{
    static const char header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    if (sodium_init() < 0)
        return error_fail(problem, "cannot start libsodium");
    json_t *claims = build_payload(request, problem);
    if (!claims)
        return false;
    char json[TICKET_MAX_BODY / 2];
    size_t size = json_dumpb(claims, json, sizeof json, JSON_COMPACT);
    bool valid = copy_claims(claims, &(ticket_claims){ 0 }, problem) &&
                 (size <= sizeof json || error_fail(problem, "the ticket's aud is too long"));
    json_decref(claims);
    if (!valid)
        return false;

    ticket[0] = '\0';
    append_part(ticket, header, strlen(header));
    append_part(ticket, json, size);
    uint8_t signature[TICKET_SIGNATURE_BYTES];
    ticket_sign(ticket, strlen(ticket), secret, signature);
    append_part(ticket, signature, sizeof signature);
    return true;
}
