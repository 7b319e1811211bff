/* Our end of ENet against the library's, in the cases where that library would fail a server. */
#include "tests/net/fixture.h"

#include <stdio.h>

static raw_client *const client = &fixture.clients[0];

static void start(void)
{
    fixture_start((connections_config){ 0 });
}

TestSuite(enet, .init = start, .fini = fixture_stop);

static void expect_one_batch_of(uint32_t count)
{
    AWAIT(fixture.messages[MESSAGE_UNRELIABLE], run_server());
    cr_assert_eq(fixture.messages[MESSAGE_UNRELIABLE], count);
}

Test(enet, a_batch_reads_past_256_datagrams)
{
    join(client);
    for (int i = 0; i < 300; i++)
        raw_send_unreliable(client, NULL, 8);
    expect_one_batch_of(300);
}

Test(enet, a_batch_reads_past_empty_and_oversize_datagrams)
{
    join(client);
    for (int i = 0; i < 10; i++) {
        raw_send_unreliable(client, NULL, 8);
        raw_send_datagram(client, 0);
        raw_send_datagram(client, ENET_PROTOCOL_MAXIMUM_MTU + 1);
    }
    expect_one_batch_of(10);
}

Test(enet, an_offer_in_the_same_batch_as_its_connect_needs_no_resend)
{
    raw_connect(client, fixture.port);
    AWAIT(client->connected, (run_server(), raw_poll(client)));
    raw_begin_handshake(client, "");
    client->peer->nextTimeout += 60000; /* so that ENet would not resend it */
    AWAIT(client->encrypted, run_all());
}

Test(enet, the_receive_buffer_is_as_large_as_the_system_allows)
{
    char cap[32];
    FILE *file = fopen("/proc/sys/net/core/rmem_max", "r");
    cr_assert(file && fgets(cap, sizeof cap, file));
    fclose(file);
    unsigned long allowed = strtoul(cap, NULL, 10);
    cr_assert_eq(net_statistics(fixture.server).receive_buffer_bytes,
                 allowed < NET_SOCKET_BUFFER_BYTES ? allowed : NET_SOCKET_BUFFER_BYTES);
}

static uint32_t streamed;

static void stream(uint32_t connection)
{
    server_send(connection, MESSAGE_UNRELIABLE, 500);
    streamed++;
    run_all();
}

Test(enet, a_rising_round_trip_drops_no_snapshot)
{
    uint32_t connection = join(client);
    enet_peer_throttle_configure(client->peer, 1, 0, ENET_PEER_PACKET_THROTTLE_SCALE);
    for (int i = 0; i < 60; i++)
        expect_alive(client, connection);
    for (int i = 0; i < 3; i++) {
        server_send(connection, MESSAGE_RELIABLE, 1);
        REPEAT_FOR(0.1, (void)0);
        REPEAT_FOR(0.02, stream(connection));
    }
    AWAIT(client->unsequenced_count == streamed, run_all());
}

Test(enet, a_declared_bandwidth_drops_no_snapshot)
{
    client->bandwidth = 1000;
    uint32_t connection = join(client);
    message_batch outbox = { 0 };
    message_batch_add(&outbox,
                      &(message){ MESSAGE_UNRELIABLE, connection, 0, &(char[500]){ 0 }, 500 });
    /* Never flushed, so that some are waiting whenever ENet's bandwidth throttle is due. */
    REPEAT_FOR(2.2, (net_send(fixture.server, &outbox), streamed++, run_all()));
    message_batch_free(&outbox);
    AWAIT(client->unsequenced_count == streamed, run_all());
}

Test(enet, the_clients_mtu_may_lower_the_packet_size_but_not_raise_it)
{
    fixture.clients[1].mtu = ENET_PROTOCOL_MAXIMUM_MTU;
    join(&fixture.clients[1]);
    cr_assert_eq(fixture.clients[1].peer->mtu, DATAGRAM_MAX_SENT);
    cr_assert_eq(fixture.last_admitted.join.max_packet_size, 1170);
    client->mtu = ENET_PROTOCOL_MINIMUM_MTU;
    join(client);
    cr_assert_geq(fixture.last_admitted.join.max_packet_size, WIRE_MIN_PACKET);
    cr_assert_lt(fixture.last_admitted.join.max_packet_size, ENET_PROTOCOL_MINIMUM_MTU);
}

Test(enet, an_unreliable_message_never_turns_reliable)
{
    uint32_t connection = join(client);
    server_send(connection, MESSAGE_UNRELIABLE, fixture.last_admitted.join.max_packet_size + 1);
    server_send(connection, MESSAGE_UNRELIABLE, fixture.last_admitted.join.max_packet_size);
    AWAIT(client->unsequenced_count == 1, run_all());
    cr_assert_eq(client->reliable_count, 0);
}

static int lose_large_datagrams(ENetHost *host, ENetEvent *event)
{
    (void)event;
    return host->receivedDataLength > 500;
}

Test(enet, a_lost_reliable_message_holds_back_no_snapshot)
{
    uint32_t connection = join(client);
    client->host->intercept = lose_large_datagrams;
    server_send(connection, MESSAGE_RELIABLE, 600);
    server_send(connection, MESSAGE_UNRELIABLE, 10);
    AWAIT(client->unsequenced_count == 1, run_all());
    cr_assert_eq(client->reliable_count, 0);
    client->host->intercept = NULL;
}

static size_t largest_datagram;

static int measure_datagram(ENetHost *host, ENetEvent *event)
{
    (void)event;
    if (host->receivedDataLength > largest_datagram)
        largest_datagram = host->receivedDataLength;
    return 0;
}

Test(enet, no_datagram_is_over_1200_bytes_either_way)
{
    uint32_t connection = join(client);
    client->host->intercept = measure_datagram;
    server_send(connection, MESSAGE_RELIABLE, 100000);
    server_send(connection, MESSAGE_UNRELIABLE, fixture.last_admitted.join.max_packet_size);
    AWAIT(client->reliable_count && client->unsequenced_count, run_all());
    cr_assert_eq(largest_datagram, 1200);

    client->host->totalSentData = client->host->totalSentPackets = 0;
    raw_send_reliable(client, NULL, WIRE_MAX_FROM_CLIENT);
    cr_assert_leq(client->host->totalSentData, 1200 * client->host->totalSentPackets);
    AWAIT(fixture.messages[MESSAGE_RELIABLE], run_all());
}

Test(enet, a_fragment_that_claims_too_much_ends_the_connection)
{
    join(client);
    raw_send(client, WIRE_CHANNEL_RELIABLE, ENET_PACKET_FLAG_RELIABLE, NULL, WIRE_MAX_FROM_SERVER);
    expect_goodbye(client, "1048576 bytes is over the limit");
}

Test(enet, a_quit_is_received_after_more_messages_than_enet_can_skip)
{
    join(client);
    for (uint32_t sent = 1; sent <= 2; sent++) {
        client->peer->outgoingUnsequencedGroup += 20000;
        raw_send_unreliable(client, NULL, 8);
        AWAIT(fixture.messages[MESSAGE_UNRELIABLE] == sent, run_server());
    }
    raw_quit(client);
    AWAIT(fixture.messages[MESSAGE_CLOSE], run_server());
}

Test(enet, a_worker_sends_the_packets_of_open_connections_and_leaves_the_rest)
{
    enum { EACH = 150 };
    static const char payload[WIRE_MAX_PACKET];
    raw_client *other = &fixture.clients[1], *gone = &fixture.clients[2];
    uint32_t ids[] = { join(client), join(other), join(gone) };
    raw_quit(gone);
    AWAIT(fixture.messages[MESSAGE_CLOSE], run_server());

    message_batch outbox = { 0 };
    message_batch_add(&outbox, &(message){ MESSAGE_RELIABLE, ids[0], 0, payload, 1 });
    for (size_t i = 0; i < COUNT_OF(ids) * EACH; i++)
        message_batch_add(&outbox, &(message){ MESSAGE_UNRELIABLE, ids[i / EACH], 0, payload, 5 });
    prepared_packets packets = { 0 };
    net_lend(fixture.server);
    cr_assert_eq(net_prepare(fixture.server, &outbox, &packets), 2);
    net_send_part(fixture.server, &packets, 0); /* it takes the rest of its last client's too */
    AWAIT(client->unsequenced_count == EACH && other->unsequenced_count == EACH, run_all());
    net_send_part(fixture.server, &packets, 1);
    prepared_packets_remove_from(&packets, &outbox);
    net_take_back(fixture.server, &packets);

    net_send(fixture.server, &outbox);
    AWAIT(client->reliable_count, run_all());
    cr_assert_eq(client->unsequenced_count + gone->unsequenced_count, EACH);
    cr_assert_eq(net_statistics(fixture.server).by_transport[TRANSPORT_ENET].sent_bytes,
                 2 * EACH * 5 + 1);
    array_free(&packets.all);
    message_batch_free(&outbox);
}

TestSuite(enet_many_peers, .fini = fixture_stop);

Test(enet_many_peers, connects_that_are_never_followed_up_keep_no_player_out)
{
    fixture_start((connections_config){ .max_clients = 1, .max_pending = 1 });
    for (int i = 0; i < 10; i++) {
        send_connects("127.0.0.1", 2 * CONNECTION_SPARES);
        run_server();
    }
    expect_alive(client, join(client));
}

enum { BURST = 300 };

static void run_burst(raw_client *burst)
{
    for (raw_client *each = burst; each < burst + BURST; each++) {
        bool was_connected = each->connected;
        raw_poll(each);
        if (each->connected && !was_connected)
            raw_begin_handshake(each, "");
    }
    run_server();
}

Test(enet_many_peers, every_connect_of_a_burst_is_admitted)
{
    static raw_client burst[BURST];
    fixture_start((connections_config){ .max_clients = BURST });
    for (int i = 0; i < BURST; i++)
        raw_connect(&burst[i], fixture.port);
    AWAIT(fixture.admitted == BURST, run_burst(burst));
    for (int i = 0; i < BURST; i++) {
        raw_quit(&burst[i]);
        raw_free(&burst[i]);
    }
}
