#include "common/tickets/ticket.h"

#include "common/tickets/json_text.h"

#include <assert.h>
#include <math.h>
#include <sodium.h>
#include <stdio.h>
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

_Static_assert(TICKET_MAX_BODY / 4 * 3 <= JSON_TEXT_MAX, "any part of a ticket can be parsed");

static bool decode_part(json_text *part, const char *name, const char *from, const char *to,
                        error *refusal)
{
    uint8_t json[JSON_TEXT_MAX];
    size_t size;
    if (sodium_base642bin(json, sizeof json, from, (size_t)(to - from), "=", &size, NULL, BASE64))
        return error_fail(refusal, "the ticket's %s is not in base64url", name);
    if (!json_text_parse(part, (const char *)json, size, refusal))
        return error_fail(refusal, "the ticket's %s is not JSON: %s", name, refusal->text);
    return json_is_object(part->outline) ||
           error_fail(refusal, "the ticket's %s is not a JSON object", name);
}

/* A null counts as absent, because many backends write null for a missing value. */
static json_span get_member(const json_text *part, const char *name)
{
    return json_is_null(json_object_get(part->outline, name)) ? (json_span){ 0 }
                                                              : json_text_member(part, name);
}

static bool equals_text(json_span value, const char *text)
{
    json_t *string = json_span_string(value, &(error){ 0 });
    bool equal = string && strcmp(json_string_value(string), text) == 0;
    json_decref(string);
    return equal;
}

static bool check_header(const json_text *header, error *refusal)
{
    if (!equals_text(get_member(header, "alg"), "HS256"))
        return error_fail(refusal, "the ticket's alg is not HS256, and no other is accepted");
    if (get_member(header, "crit").size)
        return error_fail(refusal, "the ticket's crit asks for an extension, and none is known");
    return true;
}

static bool check_audience(json_span aud, const char *audience, error *refusal)
{
    bool found = equals_text(aud, audience);
    if (aud.size && *aud.start == '[')
        for (json_span item = { 0 }; !found && (item = json_span_next(aud, item)).size;)
            found = equals_text(item, audience);
    return found || error_fail(refusal, "the ticket is for another audience: its aud must be '%s'",
                               audience);
}

static bool check_times(const json_text *payload, int64_t now, ticket_claims *claims,
                        error *refusal)
{
    json_span nbf = get_member(payload, "nbf");
    double not_before = nbf.size ? json_span_number(nbf) : 0;
    claims->expires = json_span_number(get_member(payload, "exp"));
    if (isnan(claims->expires) || isnan(not_before))
        return error_fail(refusal, "the ticket's %s must be a number of seconds since 1970",
                          isnan(not_before) ? "nbf" : "exp");
    if ((double)now >= claims->expires)
        return error_fail(refusal, "the ticket has expired");
    if ((double)now + EARLY_LEEWAY_SECONDS < not_before)
        return error_fail(refusal, "the ticket is not valid yet");
    return true;
}

/* A claim that may be empty may also be absent. */
static bool copy_text(const json_text *payload, const char *name, char *copy, size_t min_length,
                      size_t max_length, error *refusal)
{
    json_span value = get_member(payload, name);
    json_t *string = json_span_string(value, refusal);
    if (!string && value.size)
        return error_fail(refusal, "the ticket's %s %s", name, refusal->text);
    size_t length = json_string_length(string);
    bool fits = length >= min_length && length <= max_length;
    if (fits && string)
        memcpy(copy, json_string_value(string), length + 1);
    json_decref(string);
    return fits || error_fail(refusal, "the ticket's %s must be a string of %zu to %zu bytes", name,
                              min_length, max_length);
}

static bool copy_claims(const json_text *payload, ticket_claims *claims, error *refusal)
{
    if (!copy_text(payload, "sub", claims->player, 1, TICKET_MAX_PLAYER, refusal) ||
        !copy_text(payload, "session", claims->session, 0, TICKET_MAX_SESSION, refusal))
        return false;
    if (strncmp(claims->player, GUEST_ID_PREFIX, strlen(GUEST_ID_PREFIX)) == 0)
        return error_fail(refusal, "the ticket's sub may not begin with '" GUEST_ID_PREFIX "'");
    return json_span_copy(get_member(payload, "data"), claims->data, sizeof claims->data) ||
           error_fail(refusal, "the ticket's data is over %d bytes of JSON", TICKET_MAX_DATA);
}

bool ticket_read(const void *body, size_t size, const char *audience, int64_t now,
                 ticket_claims *claims, error *refusal)
{
    const char *text = body;
    const char *dot = memchr(text, '.', size);
    json_text header = { 0 }, payload = { 0 };
    *claims = (ticket_claims){ 0 };
    bool valid = (dot || error_fail(refusal, "the ticket has no dot after its header")) &&
                 decode_part(&header, "header", text, dot, refusal) &&
                 decode_part(&payload, "payload", dot + 1, text + size, refusal) &&
                 check_header(&header, refusal) &&
                 check_audience(get_member(&payload, "aud"), audience, refusal) &&
                 check_times(&payload, now, claims, refusal) &&
                 copy_claims(&payload, claims, refusal);
    json_text_free(&header);
    json_text_free(&payload);
    return valid;
}

/* Issuing. */

/* All but the data, without the braces around them. Free the result. */
static char *write_claims(const ticket_request *request, error *problem)
{
    uint8_t unique[12];
    char unique_text[sodium_base64_ENCODED_LEN(sizeof unique, BASE64)];
    randombytes_buf(unique, sizeof unique);
    sodium_bin2base64(unique_text, sizeof unique_text, unique, sizeof unique, BASE64);

    json_error_t json_error;
    json_t *claims = json_pack_ex(&json_error, 0, "{ss ss ss* sI ss}", "sub", request->player,
                                  "aud", request->audience, "session", request->session, "exp",
                                  (json_int_t)request->expires, "jti", unique_text);
    char *text = json_dumps(claims, JSON_COMPACT | JSON_EMBED);
    if (!text)
        error_set(problem, "cannot write the ticket's claims: %s",
                  claims ? "out of memory" : json_error.text);
    json_decref(claims);
    return text;
}

static bool check_data(json_text *data, const char *text, error *problem)
{
    bool valid = json_text_parse(data, text, strlen(text), problem);
    json_text_free(data);
    return valid || error_fail(problem, "the ticket's data is not JSON: %s", problem->text);
}

static bool build_payload(json_text *payload, const ticket_request *request, error *problem)
{
    json_text data = { 0 };
    if (request->data && !check_data(&data, request->data, problem))
        return false;
    char *claims = write_claims(request, problem);
    if (!claims)
        return false;
    char json[TICKET_MAX_BODY / 3 * 2];
    size_t size = (size_t)snprintf(json, sizeof json, "{%s%s%s}", claims,
                                   request->data ? ",\"data\":" : "", data.compact);
    free(claims);
    if (size >= sizeof json)
        return error_fail(problem, "the ticket's claims are over %zu bytes", sizeof json - 1);
    return json_text_parse(payload, json, size, problem) &&
           copy_claims(payload, &(ticket_claims){ 0 }, problem);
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
    json_text payload = { 0 };
    bool valid = build_payload(&payload, request, problem);
    json_text_free(&payload);
    if (!valid)
        return false;

    ticket[0] = '\0';
    append_part(ticket, header, strlen(header));
    append_part(ticket, payload.compact, strlen(payload.compact));
    uint8_t signature[TICKET_SIGNATURE_BYTES];
    ticket_sign(ticket, strlen(ticket), secret, signature);
    append_part(ticket, signature, sizeof signature);
    sodium_memzero(signature, sizeof signature);
    return true;
}
