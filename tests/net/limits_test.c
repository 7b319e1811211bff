/* What a connection may do, just within each limit and just past it. Others are unaffected. */
#include "tests/net/fixture.h"

static raw_client *const offender = &fixture.clients[0];
static raw_client *const bystander = &fixture.clients[1];
static uint32_t offender_id, bystander_id;

static void start(void)
{
    fixture_start((connections_config){ 0 });
    offender_id = join(offender);
    bystander_id = join(bystander);
}

static void expect_dropped_alone(const char *reason)
{
    expect_goodbye(offender, reason);
    cr_assert_eq(fixture.messages[MESSAGE_LOST], 1);
    expect_alive(bystander, bystander_id);
}

TestSuite(limits, .init = start, .fini = fixture_stop);

Test(limits, a_message_may_be_as_large_as_the_limit_and_no_larger)
{
    raw_send_reliable(offender, NULL, WIRE_MAX_FROM_CLIENT);
    AWAIT(fixture.messages[MESSAGE_RELIABLE] == 1, run_all());
    raw_send_reliable(offender, NULL, WIRE_MAX_FROM_CLIENT + 1);
    expect_dropped_alone("8193 bytes is over the limit");
}

Test(limits, a_message_too_large_to_send_drops_the_connection_with_a_goodbye)
{
    server_send(offender_id, MESSAGE_RELIABLE, WIRE_MAX_FROM_SERVER + 1);
    expect_dropped_alone("could not send a message of 1048577 bytes");
}

static void send_messages(uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        raw_queue(offender->peer, &offender->keys.cipher,
                  &(message){ MESSAGE_UNRELIABLE, .data = "x", .size = 1 });
    enet_host_flush(offender->host);
}

Test(limits, the_message_rate_limit_resets_each_second)
{
    send_messages(CONNECTION_MAX_MESSAGES_PER_SECOND - 2); /* the handshake was two */
    REPEAT_FOR(1.3, run_all());
    send_messages(CONNECTION_MAX_MESSAGES_PER_SECOND - 2);
    expect_alive(offender, offender_id);
    cr_assert_eq(fixture.messages[MESSAGE_UNRELIABLE],
                 2 * (CONNECTION_MAX_MESSAGES_PER_SECOND - 2));
}

Test(limits, a_flood_of_messages_drops_the_connection)
{
    send_messages(CONNECTION_MAX_MESSAGES_PER_SECOND + 1);
    expect_dropped_alone("more than 1000 messages");
    cr_assert_leq(fixture.messages[MESSAGE_UNRELIABLE], CONNECTION_MAX_MESSAGES_PER_SECOND);
}

/* The transport ignores these, so only their bytes can be counted. */
static void send_oversize_fragments(void)
{
    raw_send(offender, WIRE_CHANNEL_UNRELIABLE, ENET_PACKET_FLAG_UNRELIABLE_FRAGMENT, NULL, 50000);
    run_all();
}

Test(limits, a_flood_that_never_makes_a_message_drops_the_connection)
{
    AWAIT(fixture.messages[MESSAGE_LOST], send_oversize_fragments());
    expect_dropped_alone("more than 512 KiB");
}

Test(limits, a_reliable_packet_on_the_unreliable_channel_drops_the_connection)
{
    raw_send(offender, WIRE_CHANNEL_UNRELIABLE, ENET_PACKET_FLAG_RELIABLE, NULL, 8);
    expect_dropped_alone("wrong channel");
}

Test(limits, a_client_that_stops_acknowledging_is_dropped_at_the_queues_cap)
{
    enum { SIZE = 100000, FITTING = CONNECTION_MAX_QUEUED_BYTES / SIZE };
    for (int i = 0; i < FITTING; i++)
        server_send(offender_id, MESSAGE_RELIABLE, SIZE);
    cr_assert_eq(fixture.messages[MESSAGE_LOST], 0);
    server_send(offender_id, MESSAGE_RELIABLE, SIZE);
    cr_assert_eq(fixture.messages[MESSAGE_LOST], 1);
    expect_alive(bystander, bystander_id);
}

Test(limits, acknowledged_bytes_leave_the_queue)
{
    for (uint32_t sent = 1; sent <= CONNECTION_MAX_QUEUED_BYTES / WIRE_MAX_FROM_SERVER + 1;
         sent++) {
        server_send(offender_id, MESSAGE_RELIABLE, WIRE_MAX_FROM_SERVER);
        AWAIT(offender->reliable_count == sent, run_all());
    }
    expect_alive(offender, offender_id);
}

TestSuite(deadlines, .fini = fixture_stop);

Test(deadlines, a_client_that_never_says_hello_is_refused)
{
    fixture_start((connections_config){ .handshake_timeout_ms = 500 });
    connect_client(offender);
    expect_goodbye(offender, "no hello came in 0.5 s");
}

Test(deadlines, an_unresponsive_client_is_dropped_but_an_idle_one_stays)
{
    fixture_start((connections_config){ .idle_timeout_ms = 2000 });
    bystander_id = join(bystander);
    join(offender);
    AWAIT(fixture.messages[MESSAGE_LOST], (raw_poll(bystander), run_server()));
    expect_goodbye(offender, "silent for too long");
    cr_assert(offender->may_retry);
    cr_assert_gt(bystander->keepalives, 1);
    expect_alive(bystander, bystander_id);
}

Test(deadlines, messages_queued_while_the_server_is_paused_are_not_a_flood)
{
    fixture_start((connections_config){ 0 });
    offender_id = join(offender);
    send_messages(CONNECTION_MAX_MESSAGES_PER_SECOND + 200);
    REPEAT_FOR(1.3, (void)0);
    expect_alive(offender, offender_id);
}

TestSuite(connection_limits, .fini = fixture_stop);

Test(connection_limits, handshakes_past_the_limit_are_refused_until_one_ends)
{
    fixture_start((connections_config){ .max_pending = 1 });
    connect_client(offender);
    connect_client(bystander);
    expect_goodbye(bystander, "busy with other handshakes");
    raw_free(bystander);

    raw_begin_handshake(offender, "");
    AWAIT(offender->has_token, run_all());
    join(bystander);
}

Test(connection_limits, each_address_has_its_own_limit_and_the_servers_own_has_none)
{
    raw_client *more = &fixture.clients[2];
    fixture_start((connections_config){ .max_per_address = 1 });
    offender->from = more->from = "127.0.0.2";
    join(offender);
    connect_client(more);
    expect_goodbye(more, "too many connections (the limit is 1)");
    raw_free(more);

    bystander->from = "127.0.0.3";
    join(bystander);
    join(more);
    join(&fixture.clients[3]);
}

static bool never_find(void *context, const admission *request, const char **waiting,
                       error *refusal)
{
    (void)context, (void)request, (void)refusal;
    *waiting = "waiting for a match";
    return true;
}

Test(connection_limits, a_client_that_waits_for_a_lookup_keeps_hearing_so)
{
    fixture_start((connections_config){ .look_up = never_find });
    connect_client(bystander);
    raw_begin_handshake(bystander, "");
    AWAIT(bystander->reliable_count >= 2, run_all());
}

Test(connection_limits, one_address_cannot_hold_every_peer_half_open)
{
    fixture_start((connections_config){ .max_clients = 1, .max_per_address = 2 });
    send_connects("127.0.0.2", 1 + CONNECTION_SPARES);
    expect_alive(bystander, join(bystander));
}
