/* The handshake leaves no key behind on the stack. */
#define _GNU_SOURCE
#include "server/connection/auth.h"

#include <criterion/criterion.h>
#include <pthread.h>
#include <string.h>

static const ticket_secret secret = { 32, "0123456789abcdef0123456789abcdef" };
static auth server;
static control_writer offer;
static int64_t now;

static void *answer(void *answered)
{
    static auth_attempt attempt;
    static cipher keys;
    control_writer writer = { 0 };
    message item = control_as_message(&offer);
    *(bool *)answered =
        auth_answer_offer(&server, &item, now, &attempt, &keys, &writer, &(error){ 0 });
    control_writer_free(&writer);
    return NULL;
}

Test(wiping, a_tickets_signature_is_wiped_whether_or_not_it_is_refused)
{
    static _Alignas(4096) char stack[1 << 20];
    char ticket[TICKET_CAPACITY];
    credential presented;
    error problem;
    connections_config config = { .audience = "eu", .secret = secret.bytes, .secret_size = 32 };
    cr_assert(
        auth_init(&server, &config, &problem) &&
        ticket_issue(&(ticket_request){ "ann", "eu", .expires = 1 }, &secret, ticket, &problem) &&
        credential_from_ticket(&presented, ticket, &problem));
    key_exchange_write_offer(&(key_exchange){ .secret = { 1 } }, &presented, &offer);

    for (now = 0; now <= 1; now++) {
        bool answered;
        pthread_t thread;
        pthread_attr_t attributes;
        pthread_attr_init(&attributes);
        pthread_attr_setstack(&attributes, stack, sizeof stack);
        cr_assert_eq(pthread_create(&thread, &attributes, answer, &answered), 0);
        pthread_join(thread, NULL);
        cr_expect_eq(answered, now == 0);
        cr_expect_null(memmem(stack, sizeof stack, presented.key, sizeof presented.key));
    }
    control_writer_free(&offer);
    auth_free(&server);
}
