/* Secrets and tickets, without a connection. */
#include "common/tickets/ticket.h"
#include "protocol/secure/key_exchange.h"
#include "server/connection/used_tickets.h"
#include "tests/support/await.h"

#include <sodium.h>
#include <stdio.h>
#include <tickwire/schema.h>
#include <unistd.h>

#define SECRET "0123456789abcdef0123456789abcdef"

static error problem;
static ticket_secret secret;
static ticket_claims claims;

static bool read_secret(const char *bytes, size_t size)
{
    char path[] = "/tmp/tickwire-secret-XXXXXX";
    int file = mkstemp(path);
    cr_assert_eq(write(file, bytes, size), (ssize_t)size);
    close(file);
    bool read = ticket_secret_read(&secret, path, &problem);
    unlink(path);
    return read;
}

Test(secret, is_the_same_however_an_editor_saved_it)
{
    const char *files[] = {
        SECRET,        SECRET "\n",          SECRET "\r\n\r\n", "\xef\xbb\xbf" SECRET "\r\n",
        "\r\n" SECRET, "\t " SECRET " \n \n"
    };
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        cr_assert(read_secret(files[i], strlen(files[i])), "%s", problem.text);
        cr_assert(secret.size == 32 && memcmp(secret.bytes, SECRET, 32) == 0);
    }
}

Test(secret, a_binary_secret_is_not_trimmed)
{
    static const char bytes[] = " \x01" SECRET "\n";
    cr_assert(read_secret(bytes, strlen(bytes)), "%s", problem.text);
    cr_assert(secret.size == strlen(bytes) && memcmp(secret.bytes, bytes, secret.size) == 0);
}

Test(secret, an_invalid_file_is_explained_and_not_quoted)
{
    static const char too_long[3 * TICKET_MAX_SECRET];
    cr_assert_not(read_secret(SECRET, 31));
    assert_contains(problem.text, "it has 31 bytes, and needs at least 32");
    cr_assert_null(strstr(problem.text, "0123456789"));
    cr_assert_not(read_secret(too_long, sizeof too_long));
    assert_contains(problem.text, "more than 1024 bytes");
    cr_assert_not(read_secret("\xff\xfex\0" SECRET, 36));
    assert_contains(problem.text, "UTF-16");
    cr_assert_not(read_secret((const char[36]){ '\xfe', '\xff', 0, 'x' }, 36));
    assert_contains(problem.text, "UTF-16");
    cr_assert_not(read_secret("# ours\n" SECRET, 39));
    assert_contains(problem.text, "more than one line");
    cr_assert_not(ticket_secret_read(&secret, "/", &problem));
    assert_contains(problem.text, "directory");
}

Test(secret, utf16_without_a_byte_order_mark_is_not_taken_for_binary)
{
    for (size_t order = 0; order < 2; order++) {
        char wide[64] = { 0 };
        for (size_t i = 0; i < 32; i++)
            wide[2 * i + order] = SECRET[i];
        cr_assert_not(read_secret(wide, sizeof wide));
        assert_contains(problem.text, "UTF-16");
    }
}

static void append_encoded(credential *ticket, const char *json)
{
    char *text = (char *)ticket->token;
    sodium_bin2base64(text + ticket->size, sizeof ticket->token - ticket->size,
                      (const uint8_t *)json, strlen(json),
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    ticket->size = strlen(text);
}

/* At the time 1,000, by a daemon named "eu". */
static bool accepts(const char *header, const char *json)
{
    credential ticket = { 0 };
    append_encoded(&ticket, header ? header : "{\"alg\":\"HS256\"}");
    ticket.token[ticket.size++] = '.';
    append_encoded(&ticket, json);
    return ticket_read(ticket.token, ticket.size, "eu", 1000, &claims, &problem);
}

/* clang-format off */
#define JSON(...) #__VA_ARGS__

Test(ticket, claims_are_read_in_the_forms_that_backends_write)
{
    cr_assert(accepts(NULL, JSON({"sub":"ann","aud":["us","eu"],"exp":1000.5,"nbf":1030,"session":null,"iat":5})));
    cr_assert(strcmp(claims.player, "ann") == 0 && !*claims.session && !*claims.data);
    cr_assert(accepts(NULL, JSON({"sub":"\u00e9","aud":"eu","exp":2e3,"session":"s","data":{"team" : 2}})));
    cr_assert_str_eq(claims.player, "\xc3\xa9");
    cr_assert_str_eq(claims.session, "s");
    cr_assert_str_eq(claims.data, "{\"team\":2}");
}

#define WITH(claim) "{\"sub\":\"ann\",\"aud\":\"eu\"," claim ",\"exp\":2000}"

Test(ticket, a_null_claim_counts_as_absent)
{
    cr_assert(accepts(JSON({"alg":"HS256","crit":null}), WITH(JSON("nbf":null,"data":null))), "%s", problem.text);
    cr_assert_str_empty(claims.data);
}

Test(ticket, a_claim_that_is_not_read_may_hold_any_json)
{
    const char *const payloads[] = {
        WITH("\"id\":18446744073709551615"),
        WITH("\"id\":[-1e999,1E+400]"),
        WITH("\"nick\":\"a\\u0000b\""),
        WITH("\"nick\":\"\\ud83d\",\"tail\":\"\\uDE00 \\ud83d\\u0041\""),
        WITH("\"sub\\u0000\":{\"\\ud800\":1,\"\\ud801\":2}"),
        WITH("\"x\":{\"nbf\":5000,\"y\":\"\\\\\",\"z\":\"\\\"},\"}"),
        "{\"s\\u0075b\":\"ann\",\"aud\":[\"\\u0000\",[1],\"eu\"],\"exp\":18446744073709551615}",
        " { \"sub\" : \"ann\" ,\r\n\t\"aud\" : [ \"eu\" ] , \"exp\" : 1e999 , \"nbf\" : -1e999 }\n",
    };
    for (size_t i = 0; i < sizeof payloads / sizeof *payloads; i++) {
        cr_expect(accepts(NULL, payloads[i]), "%s: %s", payloads[i], problem.text);
        cr_expect_str_eq(claims.player, "ann");
    }
}

#define DATA "{\"a b\":[0.1,1.50,1e2,-0,18446744073709551615],\"c\":\"\\u00e9\\/\\u0000\\ud83d \\\" \"}"

Test(ticket, data_reaches_the_game_as_it_was_written)
{
    cr_assert(accepts(NULL, WITH("\"data\": [\n 1 , " DATA " ] ")), "%s", problem.text);
    cr_assert_str_eq(claims.data, "[1," DATA "]");
}

Test(ticket, data_is_issued_as_it_was_written)
{
    char text[TICKET_CAPACITY];
    ticket_request request = { "ann", "eu", .data = " " DATA "\n", .expires = 2000 };
    cr_assert(ticket_issue(&request, &secret, text, &problem), "%s", problem.text);
    cr_assert(ticket_read(text, (size_t)(strrchr(text, '.') - text), "eu", 1000, &claims, &problem));
    cr_assert_str_eq(claims.data, DATA);

    request.data = "1,\"nbf\":2";
    cr_assert_not(ticket_issue(&request, &secret, text, &problem));
    assert_contains(problem.text, "data is not JSON");
}

static bool accepts_array_of(int count, const char *item)
{
    char json[TICKET_MAX_BODY] = "{\"sub\":\"a\",\"aud\":\"eu\",\"exp\":2000,\"data\":[";
    size_t size = strlen(json);
    while (count--)
        size += (size_t)snprintf(json + size, sizeof json - size, "%s%s", item, count ? ", " : "]}");
    return accepts(NULL, json);
}

Test(ticket, data_is_measured_as_it_was_written)
{
    cr_assert(accepts_array_of(255, "0.1"), "%s", problem.text);
    cr_assert_eq(strlen(claims.data), 1021);
    cr_assert_not(accepts_array_of(256, "0.1"));
    assert_contains(problem.text, "over 1023 bytes");
}

Test(ticket, data_loses_the_escapes_that_it_does_not_need)
{
    cr_assert(accepts(NULL, WITH("\"data\": \"\\u00e9\\/\\n\"")), "%s", problem.text);
    cr_assert_str_eq(claims.data, "\"\xc3\xa9/\\n\"");
    cr_assert(accepts_array_of(100, "\"\\u00e9\", 0.1"), "%s", problem.text);
    cr_assert_eq(strlen(claims.data), 901);
    assert_contains(claims.data, "[\"\xc3\xa9\",0.1,");
}

Test(ticket, each_fault_is_named)
{
    const char *valid = JSON({"sub":"a","aud":"eu","exp":2000});
    const struct {
        const char *header, *claims, *cause;
    } faults[] = {
        { JSON({"alg":"none"}), valid, "alg" },
        { JSON({"alg":"RS256"}), valid, "alg" },
        { JSON({"alg":"HS256","crit":["x"]}), valid, "crit" },
        { JSON({"alg":"none","alg":"HS256"}), valid, "header is not JSON: duplicate object key" },
        { NULL, "[]", "payload is not a JSON object" },
        { NULL, "", "payload is not JSON" },
        { NULL, WITH("\"x\":NaN"), "payload is not JSON: invalid token near 'NaN'" },
        { NULL, WITH("\"x\":0123"), "payload is not JSON" },
        { NULL, WITH("\"x\":1 2"), "payload is not JSON" },
        { NULL, WITH("\"x\":\"\\ud8zz\""), "payload is not JSON" },
        { NULL, WITH("\"x\":\"\xff\""), "payload is not JSON" },
        { NULL, WITH("\"s\\u0075b\":\"bob\""), "duplicate object key" },
        { NULL, WITH("\"data\":{\"a\":1,\"a\":2}"), "duplicate object key" },
        { NULL, WITH("\"nbf\":\"1\""), "nbf" },
        { NULL, WITH("\"nbf\":1e999"), "not valid yet" },
        { NULL, WITH("\"session\":\"\\ud83d\""), "session holds \\u0000 or half a surrogate pair" },
        { NULL, JSON({"sub":"a","aud":"eu\u0000","exp":2000}), "audience" },
        { NULL, JSON({"sub":"a","aud":{"eu":"eu"},"exp":2000}), "audience" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":null}), "exp" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":1000}), "expired" },
        { NULL, JSON({"sub":"a","aud":"eu"}), "exp" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":2000,"nbf":1100}), "not valid yet" },
        { NULL, JSON({"sub":"a","aud":"us","exp":2000}), "audience" },
        { NULL, JSON({"sub":"a","exp":2000}), "audience" },
        { NULL, JSON({"sub":7,"aud":"eu","exp":2000}), "sub" },
        { NULL, JSON({"sub":"guest:1","aud":"eu","exp":2000}), "guest:" },
        { NULL, JSON({"sub":"a\u0000b","aud":"eu","exp":2000}), "sub holds \\u0000" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":2000,"session":3}), "session" },
    };
    cr_assert(accepts(NULL, valid));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        cr_assert_not(accepts(faults[i].header, faults[i].claims), "%zu", i);
        assert_contains(problem.text, faults[i].cause);
    }
}

Test(ticket, data_may_be_as_large_as_the_limit_and_no_larger)
{
    char json[2 * TW_MAX_TICKET_DATA];
    for (int extra = 0; extra < 2; extra++) {
        snprintf(json, sizeof json, JSON({"sub":"a","aud":"eu","exp":2000,"data":"%0*d"}),
                 TW_MAX_TICKET_DATA - 2 + extra, 0);
        cr_assert_eq(accepts(NULL, json), !extra);
    }
    assert_contains(problem.text, "over 1023 bytes");
}

/* clang-format on */

static bool use_ticket(used_tickets *set, uint64_t number, double expires, int64_t now)
{
    uint64_t signature[4] = { 2 * number };
    return used_tickets_add(set, (const uint8_t *)signature, expires, now, &problem);
}

Test(used_tickets, a_full_set_refuses_rather_than_forgets_until_tickets_expire)
{
    used_tickets set = { 0 };
    bool all = true;
    for (uint64_t i = 0; i < USED_TICKETS_MAX; i++)
        all &= use_ticket(&set, i, i % 2 ? 200 : 100, 1);
    cr_assert(all);
    cr_assert_not(use_ticket(&set, USED_TICKETS_MAX, 200, 99));
    assert_contains(problem.text, "takes no more");
    cr_assert(use_ticket(&set, USED_TICKETS_MAX, 200, 100));
    cr_assert_not(use_ticket(&set, 1, 200, 100));
    assert_contains(problem.text, "used already");
    cr_assert_not(use_ticket(&set, 0, 100, 100));
    assert_contains(problem.text, "expired");
    used_tickets_free(&set);
}
