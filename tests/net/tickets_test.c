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

Test(ticket, each_fault_is_named)
{
    const char *valid = JSON({"sub":"a","aud":"eu","exp":2000});
    const struct {
        const char *header, *claims, *cause;
    } faults[] = {
        { JSON({"alg":"none"}), valid, "alg" },
        { JSON({"alg":"RS256"}), valid, "alg" },
        { JSON({"alg":"HS256","crit":["x"]}), valid, "crit" },
        { JSON({"alg":"none","alg":"HS256"}), valid, "no key twice" },
        { NULL, "[]", "JSON objects" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":1000}), "expired" },
        { NULL, JSON({"sub":"a","aud":"eu"}), "exp" },
        { NULL, JSON({"sub":"a","aud":"eu","exp":2000,"nbf":1100}), "not valid yet" },
        { NULL, JSON({"sub":"a","aud":"us","exp":2000}), "audience" },
        { NULL, JSON({"sub":"a","exp":2000}), "audience" },
        { NULL, JSON({"sub":7,"aud":"eu","exp":2000}), "sub" },
        { NULL, JSON({"sub":"guest:1","aud":"eu","exp":2000}), "guest:" },
        { NULL, JSON({"sub":"a\u0000b","aud":"eu","exp":2000}), "JSON objects" },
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
