/* How the server identifies a client: as a guest, by a ticket or by a resume token. */
#include "common/tickets/ticket.h"
#include "tests/net/fixture.h"

static raw_client *const first = &fixture.clients[0];
static raw_client *const second = &fixture.clients[1];
static raw_client *const third = &fixture.clients[2];
static const join_request *const joined = &fixture.last_admitted.join;

static const ticket_secret secret = { 32, "0123456789abcdef0123456789abcdef" };

static credential ticket_for(const char *player)
{
    ticket_request request = { player, "eu", "finals", "{\"team\":2}", time(NULL) + 600 };
    char text[TICKET_CAPACITY];
    credential ticket;
    error problem;
    cr_assert(ticket_issue(&request, &secret, text, &problem) &&
                  credential_from_ticket(&ticket, text, &problem),
              "%s", problem.text);
    return ticket;
}

static void expect_refused(credential offered, const char *reason)
{
    uint32_t admitted = fixture.admitted;
    third->credential = offered;
    connect_client(third);
    raw_begin_handshake(third, "");
    expect_goodbye(third, reason);
    cr_assert_eq(fixture.admitted, admitted);
    raw_free(third);
}

static void start_open(void)
{
    fixture_start((connections_config){ 0 });
}

TestSuite(guests, .init = start_open, .fini = fixture_stop);

Test(guests, a_guest_key_gives_the_same_id_under_a_new_login)
{
    first->hello = second->hello = (hello){ .has_guest = true, .guest = "mine" };
    third->hello = (hello){ .has_guest = true, .guest = "hers" };
    join(first);
    join_request before = *joined;
    join(second);
    cr_assert_str_eq(joined->id, before.id);
    cr_assert(joined->login != before.login && !joined->resuming);
    join(third);
    cr_assert_str_neq(joined->id, before.id);
}

Test(guests, each_guest_without_a_key_gets_a_new_id)
{
    join(first);
    join_request before = *joined;
    join(second);
    cr_assert_str_neq(joined->id, before.id);
    cr_assert_eq(strncmp(joined->id, "guest:", 6), 0);
}

Test(guests, an_open_server_refuses_a_ticket)
{
    expect_refused(ticket_for("ann"), "open to anyone");
}

static void start_with_secret(void)
{
    fixture_start((connections_config){
        .max_clients = 1, .audience = "eu", .secret = secret.bytes, .secret_size = secret.size });
    first->credential = ticket_for("ann");
}

TestSuite(tickets, .init = start_with_secret, .fini = fixture_stop);

Test(tickets, name_the_player_and_overrule_the_hello)
{
    first->hello.has_guest = true;
    connect_client(first);
    raw_begin_handshake(first, "lobby");
    AWAIT(fixture.admitted, run_all());
    cr_assert_str_eq(fixture.last_admitted.session, "finals");
    cr_assert_str_eq(joined->id, "ann");
    cr_assert_str_eq(joined->data, "{\"team\":2}");
}

Test(tickets, are_needed)
{
    expect_refused((credential){ 0 }, "needs a ticket");
}

Test(tickets, an_intercepted_ticket_is_refused_and_not_used_up)
{
    credential intercepted = first->credential;
    memset(intercepted.key, 0, sizeof intercepted.key);
    expect_refused(intercepted, "signature is wrong");
    join(first);
}

Test(tickets, claims_with_another_tickets_signature_are_refused)
{
    credential altered = ticket_for("boss");
    memcpy(altered.key, first->credential.key, sizeof altered.key);
    expect_refused(altered, "signature is wrong");
}

Test(tickets, work_only_once_even_after_the_player_has_left)
{
    credential ticket = first->credential;
    join(first);
    raw_quit(first);
    AWAIT(fixture.messages[MESSAGE_CLOSE], run_all());
    expect_refused(ticket, "used already");
}

Test(tickets, stay_valid_after_a_refused_admission)
{
    fixture.refusal = "not yet";
    expect_refused(first->credential, "not yet");
    fixture.refusal = NULL;
    join(first);
}

Test(tickets, nobody_is_admitted_before_the_hello)
{
    first->withholds_hello = true;
    connect_client(first);
    raw_begin_handshake(first, "");
    AWAIT(first->encrypted, run_all());
    cr_assert_eq(fixture.admitted, 0);
    raw_send_hello(first);
    AWAIT(fixture.admitted, run_all());
}

TestSuite(resume_tokens, .init = start_with_secret, .fini = fixture_stop);

Test(resume_tokens, take_over_from_a_connection_that_is_still_open_even_on_a_full_server)
{
    join(first);
    join_request before = *joined;
    second->credential = first->credential;
    expect_alive(second, join(second));

    cr_assert(joined->resuming && joined->login == before.login);
    cr_assert_str_eq(joined->id, "ann");
    cr_assert_str_eq(joined->data, before.data);
    cr_assert_str_eq(fixture.last_admitted.session, "finals");
    cr_assert(fixture.messages[MESSAGE_LOST] == 1 && net_statistics(fixture.server).clients == 1);
    cr_assert_arr_neq(second->credential.key, first->credential.key, sizeof first->credential.key);
}

Test(resume_tokens, a_wrong_one_is_refused_and_leaves_the_real_player_alone)
{
    uint32_t connection = join(first);
    credential intercepted = first->credential, altered = first->credential,
               truncated = first->credential;
    intercepted.key[0] ^= 1;
    altered.token[altered.size - 1] ^= 1;
    truncated.size = 5;
    expect_refused(intercepted, "key of the client's pass is wrong");
    expect_refused(altered, "does not know");
    expect_refused(truncated, "does not know");
    expect_alive(first, connection);
}

TestSuite(closing, .init = start_open, .fini = fixture_stop);

Test(closing, only_an_encrypted_quit_is_a_close_and_it_follows_the_last_message)
{
    join(first);
    join(second);
    enet_peer_disconnect_now(first->peer, 0);
    AWAIT(fixture.messages[MESSAGE_LOST], run_all());
    cr_assert_eq(fixture.messages[MESSAGE_CLOSE], 0);

    raw_send_reliable(second, NULL, 3);
    raw_quit(second);
    AWAIT(fixture.messages[MESSAGE_CLOSE], run_all());
    cr_assert(fixture.messages[MESSAGE_RELIABLE] == 1 && fixture.messages[MESSAGE_LOST] == 1);
}

Test(closing, a_client_that_its_session_drops_may_resume)
{
    message_batch outbox = { 0 };
    error reason = { .text = "gave up on the connection" };
    message_batch_add_reason(&outbox, MESSAGE_LOST, join(first), &reason);
    net_send(fixture.server, &outbox);
    message_batch_free(&outbox);
    expect_goodbye(first, "gave up on the connection");
    cr_assert(fixture.messages[MESSAGE_LOST] == 1 && first->may_retry);
}

Test(closing, forged_and_replayed_unreliable_packets_are_ignored)
{
    uint32_t connection = join(first);
    for (size_t size = 0; size < 40; size++)
        raw_send(first, WIRE_CHANNEL_UNRELIABLE, ENET_PACKET_FLAG_UNSEQUENCED, NULL, size);
    for (int copy = 0; copy < 3; copy++) {
        first->keys.cipher.out.next_unreliable = 0;
        raw_send_unreliable(first, "same", 4);
    }
    expect_alive(first, connection);
    cr_assert_eq(fixture.messages[MESSAGE_UNRELIABLE], 1);
}

Test(closing, a_forged_reliable_packet_leaves_the_client_free_to_resume)
{
    join(first);
    raw_send(first, WIRE_CHANNEL_RELIABLE, ENET_PACKET_FLAG_RELIABLE, NULL, 40);
    AWAIT(first->disconnected, run_all());
    cr_assert(fixture.messages[MESSAGE_LOST] == 1 && fixture.messages[MESSAGE_RELIABLE] == 0);
    cr_assert_str_empty(first->goodbye.text);
}
