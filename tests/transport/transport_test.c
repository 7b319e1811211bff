/* The client library against a plain ENet server, on a clock that the test controls. */
#include "protocol/wire/wire.h"
#include "tests/support/await.h"
#include "tests/support/raw_client.h"

#include <math.h>
#include <poll.h>
#include <tickwire/client.h>

static ENetHost *server;
static char server_address[32];
static ENetPeer *client_peer;
static uint32_t packets_received;
static uint8_t last_packet[WIRE_MAX_FROM_CLIENT];
static size_t last_size;
static bool client_disconnected;

static tw_client *client;
static uint32_t state;
static double now = 1000;

static void start(void)
{
    ENetAddress local = { 0 };
    enet_address_set_host_ip(&local, "127.0.0.1");
    server = enet_host_create(&local, 1, WIRE_CHANNELS, 0, 0);
    cr_assert_not_null(server);
    snprintf(server_address, sizeof server_address, "localhost:%hu", server->address.port);
}

static void stop(void)
{
    tw_client_destroy(client);
    enet_host_destroy(server);
}

TestSuite(transport, .init = start, .fini = stop);

static void run_server(void)
{
    for (ENetEvent event; enet_host_service(server, &event, 0) > 0;) {
        client_peer = event.peer;
        client_disconnected |= event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            packets_received++;
            last_size = event.packet->dataLength;
            memcpy(last_packet, event.packet->data, last_size);
            enet_packet_destroy(event.packet);
        }
    }
}

static void run_both(void)
{
    state = tw_client_poll(client, now);
    run_server();
}

static void connect_with(tw_client_options options)
{
    options.address = server_address;
    client = tw_client_connect(&options);
    AWAIT(client_peer, run_both());
}

static void send_goodbye(const char *reason)
{
    control_writer writer = { 0 };
    error given;
    error_set(&given, "%s", reason);
    goodbye_write(&writer, &given);
    enet_peer_send(
        client_peer, WIRE_CHANNEL_RELIABLE,
        enet_packet_create(writer.bytes.items, writer.bytes.count, ENET_PACKET_FLAG_RELIABLE));
    enet_peer_disconnect_later(client_peer, 0);
    control_writer_free(&writer);
}

static void expect_refused(const tw_client_options *options, size_t size, const char *cause)
{
    tw_client *refused = tw_client_connect_sized(options, size);
    cr_assert_eq(tw_client_poll(refused, 0), TW_CLOSED);
    assert_contains(tw_client_error(refused), cause);
    cr_assert_eq(tw_client_socket(refused), -1);
    tw_client_destroy(refused);
}

#define EXPECT_REFUSED(cause, ...) \
    expect_refused(&(tw_client_options){ __VA_ARGS__ }, sizeof(tw_client_options), cause)

Test(transport, wrong_options_give_a_closed_client_that_names_the_cause)
{
    expect_refused(NULL, 0, "no options");
    EXPECT_REFUSED("no address", .name = "ann");
    EXPECT_REFUSED("bad address 'a?b:1'", .address = "a\nb:1");
    EXPECT_REFUSED("at most 65535", .address = "127.0.0.1:70000");
    EXPECT_REFUSED("port 0", .address = "127.0.0.1:0");
    EXPECT_REFUSED("loss_percent", .address = server_address, .loss_percent = NAN);
    EXPECT_REFUSED("not a JWT", .address = server_address, .ticket = "secret");
    EXPECT_REFUSED("no HS256 signature", .address = server_address, .ticket = "e30.e30.");
    EXPECT_REFUSED("latency_ms", .address = server_address, .latency_ms = UINT32_MAX);
}

Test(transport, an_unknown_host_is_named)
{
    /* An empty label is no name at all, so the resolver fails without asking anyone. */
    client = tw_client_connect(&(tw_client_options){ .address = "no..where:1" });
    cr_assert_str_eq(tw_client_error(client), "unknown host 'no..where'");
}

Test(transport, options_from_an_older_or_a_newer_header_work_unless_they_ask_for_more)
{
    const char **oldest = malloc(sizeof *oldest);
    *oldest = server_address;
    client = tw_client_connect_sized((tw_client_options *)oldest, sizeof *oldest);
    free(oldest);
    AWAIT(packets_received, run_both());

    struct {
        tw_client_options known;
        uint64_t added;
    } newer = { .known.address = server_address };
    tw_client_destroy(client);
    client = tw_client_connect_sized(&newer.known, sizeof newer);
    cr_assert_eq(tw_client_poll(client, now), TW_CONNECTING);
    newer.added = 1;
    expect_refused(&newer.known, sizeof newer, "too old");
}

Test(transport, a_server_that_never_answers_is_unreachable_at_the_deadline)
{
    client = tw_client_connect(&(tw_client_options){ .address = server_address });
    tw_client_poll(client, now);
    cr_assert_eq(tw_client_poll(client, now + 9.99), TW_CONNECTING);
    cr_assert_float_eq(tw_client_next_poll_seconds(client), now + 10, 1e-4);
    cr_assert_eq(tw_client_poll(client, tw_client_next_poll_seconds(client)), TW_CLOSED);
    assert_contains(tw_client_error(client), "cannot reach a server at localhost:");
}

Test(transport, the_client_disconnects_from_a_silent_server)
{
    connect_with((tw_client_options){ .timeout_ms = 3000 });
    now += 3.01;
    AWAIT(client_disconnected, run_both());
    assert_contains(tw_client_error(client), "silent for 3 s");
}

Test(transport, a_clock_that_goes_back_or_is_not_finite_does_no_harm)
{
    connect_with((tw_client_options){ 0 });
    cr_assert_eq(tw_client_poll(client, -5), TW_CONNECTING);
    cr_assert_eq(tw_client_poll(client, NAN), TW_CONNECTING);
    cr_assert_eq(tw_client_poll(client, INFINITY), TW_CONNECTING);
}

Test(transport, a_first_time_that_is_not_finite_does_not_stop_the_clock)
{
    client = tw_client_connect(&(tw_client_options){ .address = server_address });
    cr_assert_eq(tw_client_poll(client, NAN), TW_CONNECTING);
    assert_contains(tw_client_error(client), "not finite");
    tw_client_poll(client, now);
    cr_assert_eq(tw_client_poll(client, now + 11), TW_CLOSED);
}

Test(transport, a_null_client_is_closed_and_has_no_socket)
{
    cr_assert_eq(tw_client_poll(NULL, now), TW_CLOSED);
    cr_assert_eq(tw_client_socket(NULL), -1);
    cr_assert_eq(tw_client_next_poll_seconds(NULL), 0);
}

Test(transport, destroying_the_client_tells_the_server)
{
    connect_with((tw_client_options){ .latency_ms = 500 });
    tw_client_destroy(client);
    client = NULL;
    AWAIT(client_disconnected, run_server());
}

Test(transport, a_disconnect_without_a_goodbye_closes_the_client)
{
    connect_with((tw_client_options){ 0 });
    enet_peer_disconnect_now(client_peer, 0);
    AWAIT(state == TW_CLOSED, run_both());
    assert_contains(tw_client_error(client), "without a reason");
}

Test(transport, simulated_latency_holds_each_direction_for_half_of_it)
{
    connect_with((tw_client_options){ .latency_ms = 80 });
    cr_assert_float_eq(tw_client_next_poll_seconds(client), now + 0.04, 1e-4);
    now += 0.039;
    REPEAT_FOR(0.02, run_both());
    cr_assert_eq(packets_received, 0);
    now += 0.002;
    AWAIT(packets_received, run_both());

    send_goodbye("go home");
    AWAIT(client_disconnected, run_both());
    now += 0.039;
    run_both();
    cr_assert_eq(state, TW_CONNECTING);
    now += 0.002;
    run_both();
    cr_assert_eq(state, TW_CLOSED);
    assert_contains(tw_client_error(client), "go home");
}

static bool is_readable(void)
{
    return poll(&(struct pollfd){ .fd = (int)tw_client_socket(client), .events = POLLIN }, 1, 0);
}

Test(transport, a_poll_drains_the_socket_even_when_closed)
{
    connect_with((tw_client_options){ 0 });
    ENetAddress client_address = client_peer->address;
    send_goodbye("go home");
    AWAIT(state == TW_CLOSED, run_both());

    enet_socket_send(server->socket, &client_address,
                     &(ENetBuffer){ .data = "stray", .dataLength = 5 }, 1);
    AWAIT(is_readable(), (void)0);
    tw_client_poll(client, now);
    cr_assert_not(is_readable());
}

static void run_with_other(raw_client *other)
{
    raw_poll(other);
    run_both();
}

Test(transport, nobody_can_connect_to_the_client)
{
    connect_with((tw_client_options){ 0 });
    raw_client other = { 0 };
    raw_connect(&other, client_peer->address.port);
    REPEAT_FOR(0.1, run_with_other(&other));
    cr_assert_not(other.connected);
    raw_free(&other);
}

static void send_written(control_writer *writer, cipher *keys)
{
    message payload = control_as_message(writer);
    raw_queue(client_peer, keys, &payload);
}

Test(transport, a_client_with_a_ticket_rejects_a_server_that_lacks_its_signature)
{
    connect_with(
        (tw_client_options){ .ticket = "e30.e30.c2lnbmF0dXJlIHNpZ25hdHVyZSBzaWduYXR1cmUgMzI" });
    AWAIT(packets_received, run_both());

    key_exchange server_exchange = { .secret = "anything" };
    credential offered;
    connection_keys keys;
    control_writer writer = { 0 };
    message offer = { .data = last_packet, .size = last_size };
    cr_assert(key_exchange_read_offer(&server_exchange, &offer, &offered, &(error){ 0 }) &&
              key_exchange_write_answer(&server_exchange, &offered, &writer, &keys, &(error){ 0 }));
    send_written(&writer, NULL);
    goodbye_write(&writer, &(error){ .text = "encrypted as an open server would" });
    send_written(&writer, &keys.cipher);
    control_writer_free(&writer);

    AWAIT(state == TW_CLOSED, run_both());
    assert_contains(tw_client_error(client), "does not hold the keys");
}
