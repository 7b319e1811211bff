/* The ticket of a redirect, at the daemon that it is for. */
#include "server/connection/redirect_ticket.h"

#include <criterion/criterion.h>

enum { ISSUED_S = 1000 };

static const uint8_t own_key[REDIRECT_KEY_BYTES] = "own", other_key[REDIRECT_KEY_BYTES] = "other";
static auth server;
static admission admitted;
static error refusal;

/* Returns whether it is admitted, and has the same keys as the server. */
static bool present(const redirect *given, int64_t now_s)
{
    credential own = { CREDENTIAL_RESUME_TOKEN, .size = given->ticket_size };
    memcpy(own.token, given->ticket, given->ticket_size);
    memcpy(own.key, given->key, sizeof own.key);
    key_exchange exchange = { .secret = "client" };
    control_writer offer = { 0 }, answer = { 0 }, hello_writer = { 0 };
    key_exchange_write_offer(&exchange, &own, &offer);
    hello_write(&hello_writer, &(hello){ .session = "chosen", .find = "{}" });

    auth_attempt attempt;
    cipher server_keys;
    connection_keys keys;
    message sent = control_as_message(&offer);
    bool is_admitted =
        auth_answer_offer(&server, &sent, now_s, &attempt, &server_keys, &answer, &refusal);
    sent = control_as_message(&answer);
    is_admitted = is_admitted &&
                  key_exchange_read_answer(&exchange, &own, &sent, &keys, &refusal) &&
                  memcmp(keys.cipher.out.key, server_keys.in.key, sizeof server_keys.in.key) == 0;
    sent = control_as_message(&hello_writer);
    is_admitted =
        is_admitted && auth_identify(&server, &attempt, &sent, now_s, &admitted, &refusal);
    control_writer_free(&offer);
    control_writer_free(&answer);
    control_writer_free(&hello_writer);
    return is_admitted;
}

static redirect issue(const uint8_t *key)
{
    redirect issued;
    admission request = { .session = "cave", .join = { "ann", .data = "{\"team\":2}" } };
    cr_assert(redirect_ticket_issue(&request, ISSUED_S, key, &issued));
    return issued;
}

Test(redirect_ticket, it_admits_its_holder_once_to_one_session_of_one_daemon)
{
    cr_assert(auth_init(&server, &(connections_config){ .ticket_key = own_key }, &refusal));
    redirect ticket = issue(own_key), stolen = ticket, foreign = issue(other_key);
    stolen.key[0] ^= 1;
    cr_assert(!present(&stolen, ISSUED_S) && !present(&foreign, ISSUED_S));

    cr_assert(present(&ticket, ISSUED_S), "%s", refusal.text);
    cr_assert_str_eq(admitted.session, "cave");
    cr_assert_str_eq(admitted.join.id, "ann");
    cr_assert_str_eq(admitted.join.data, "{\"team\":2}");
    cr_assert(!*admitted.find && !admitted.join.resuming);
    cr_assert(!present(&ticket, ISSUED_S) && strstr(refusal.text, "used"), "%s", refusal.text);

    ticket = issue(own_key);
    cr_assert(!present(&ticket, ISSUED_S + 121) && strstr(refusal.text, "expired"));
    auth_free(&server);
}
