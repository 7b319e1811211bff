/* How connections begin and end. */
#include "tests/net/fixture.h"

static raw_client *const alice = &fixture.clients[0];
static raw_client *const bob = &fixture.clients[1];

static void start(void)
{
    fixture_start((connections_config){ .max_clients = 1 });
}

TestSuite(handshake, .init = start, .fini = fixture_stop);

Test(handshake, a_hello_reaches_the_admit_callback)
{
    connect_client(alice);
    raw_begin_handshake(alice, "lobby");
    AWAIT(fixture.admitted, run_all());
    cr_assert_str_eq(fixture.last_admitted.session, "lobby");
    expect_alive(alice, fixture.last_admitted.connection);
}

Test(handshake, a_full_server_says_so_and_admits_again_once_a_player_leaves)
{
    join(alice);
    connect_client(bob);
    raw_begin_handshake(bob, "");
    expect_goodbye(bob, "the server is full");

    enet_peer_disconnect_now(alice->peer, 0);
    AWAIT(fixture.messages[MESSAGE_LOST] == 1, run_all());
    raw_free(bob);
    expect_alive(bob, join(bob));
}

Test(handshake, a_refusal_reaches_the_client)
{
    fixture.refusal = "not today";
    connect_client(alice);
    raw_begin_handshake(alice, "");
    expect_goodbye(alice, "not today");
}

Test(handshake, a_first_message_that_is_not_an_offer_is_refused)
{
    connect_client(alice);
    raw_send_reliable(alice, "\xdd\xff\xff\xff\xff", 5);
    expect_goodbye(alice, "MessagePack");
    connect_client(bob);
    raw_send_unreliable(bob, NULL, 8);
    expect_goodbye(bob, "must be an offer");
}

Test(handshake, a_client_with_one_channel_is_refused)
{
    alice->channels = 1;
    connect_client(alice);
    raw_begin_handshake(alice, "");
    expect_goodbye(alice, "2 channels");
}

Test(handshake, a_sessions_close_follows_its_last_message_and_gives_its_reason)
{
    uint32_t connection = join(alice);
    server_send(connection, MESSAGE_RELIABLE, 200000);
    message_batch outbox = { 0 };
    message_batch_add_reason(&outbox, MESSAGE_CLOSE, connection, &(error){ .text = "kicked" });
    net_send(fixture.server, &outbox);
    message_batch_free(&outbox);

    expect_goodbye(alice, "kicked");
    cr_assert_eq(alice->reliable_count, 1);
}

Test(handshake, a_message_for_a_slots_previous_connection_is_dropped)
{
    uint32_t old_connection = join(alice);
    enet_peer_disconnect_now(alice->peer, 0);
    AWAIT(fixture.messages[MESSAGE_LOST] == 1, run_all());
    uint32_t new_connection = join(bob);
    cr_assert_eq(new_connection & 0xffff, old_connection & 0xffff);

    server_send(old_connection, MESSAGE_UNRELIABLE, 10);
    server_send(old_connection, MESSAGE_CLOSE, 1);
    expect_alive(bob, new_connection);
    cr_assert_eq(bob->unsequenced_count, 0);
}

static int lose_the_first_goodbye(ENetHost *host, ENetEvent *event)
{
    (void)event;
    bool is_goodbye = host->receivedDataLength > 50;
    host->intercept = is_goodbye ? NULL : lose_the_first_goodbye;
    return is_goodbye;
}

Test(handshake, a_shutdown_repeats_a_goodbye_that_is_lost)
{
    expect_alive(alice, join(alice));
    alice->host->intercept = lose_the_first_goodbye;
    net_close(fixture.server, "closing time, and this is said at length");
    fixture.server = NULL;
    expect_goodbye(alice, "closing time");
    cr_assert_null(alice->host->intercept);
}

Test(handshake, a_client_too_slow_for_the_shutdown_still_finds_the_reason)
{
    join(alice);
    net_close(fixture.server, "closing time");
    fixture.server = NULL;
    AWAIT(!uv_loop_alive(&fixture.loop), run_server());
    raw_poll(alice);
    cr_assert_str_eq(alice->goodbye.text, "closing time");
}
