/* The client library against a server of bare ENet, on a clock that the test turns. */
#include "protocol/wire/wire.h"
#include "tests/support/await.h"
#include "tests/support/raw_client.h"

#include <math.h>
#include <poll.h>
#include <tickwire/client.h>

static ENetHost *server;
static char server_address[32];
static ENetPeer *visitor;
static uint32_t packets_heard;
static uint8_t last_packet[WIRE_MAX_FROM_CLIENT];
static size_t last_size;
static bool visitor_left;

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
        visitor = event.peer;
        visitor_left |= event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            packets_heard++;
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
    AWAIT(visitor, run_both());
}

static void say_goodbye(const char *reason)
{
    control_writer writer = { 0 };
    error given;
    error_set(&given, "%s", reason);
    goodbye_write(&writer, &given);
    enet_peer_send(
        visitor, WIRE_CHANNEL_RELIABLE,
        enet_packet_create(writer.bytes.items, writer.bytes.count, ENET_PACKET_FLAG_RELIABLE));
    enet_peer_disconnect_later(visitor, 0);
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
    AWAIT(packets_heard, run_both());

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

Test(transport, a_server_that_falls_silent_is_given_up_and_told)
{
    connect_with((tw_client_options){ .timeout_ms = 3000 });
    now += 3.01;
    AWAIT(visitor_left, run_both());
    assert_contains(tw_client_error(client), "silent for 3 s");
}

Test(transport, a_clock_that_goes_back_or_is_no_number_does_no_harm)
{
    connect_with((tw_client_options){ 0 });
    cr_assert_eq(tw_client_poll(client, -5), TW_CONNECTING);
    cr_assert_eq(tw_client_poll(client, NAN), TW_CONNECTING);
    cr_assert_eq(tw_client_poll(client, INFINITY), TW_CONNECTING);
}

Test(transport, destroying_the_client_tells_the_server)
{
    connect_with((tw_client_options){ .latency_ms = 500 });
    tw_client_destroy(client);
    client = NULL;
    AWAIT(visitor_left, run_server());
}

Test(transport, a_disconnect_without_a_goodbye_closes_the_client)
{
    connect_with((tw_client_options){ 0 });
    enet_peer_disconnect_now(visitor, 0);
    AWAIT(state == TW_CLOSED, run_both());
    assert_contains(tw_client_error(client), "without a reason");
}

Test(transport, simulated_latency_holds_each_direction_for_half_of_it)
{
    connect_with((tw_client_options){ .latency_ms = 80 });
    cr_assert_float_eq(tw_client_next_poll_seconds(client), now + 0.04, 1e-4);
    now += 0.039;
    REPEAT_FOR(0.02, run_both());
    cr_assert_eq(packets_heard, 0);
    now += 0.002;
    AWAIT(packets_heard, run_both());

    say_goodbye("go home");
    AWAIT(visitor_left, run_both());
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

Test(transport, the_socket_wakes_a_sleeper_and_a_poll_quiets_it_even_when_closed)
{
    connect_with((tw_client_options){ 0 });
    ENetAddress client_address = visitor->address;
    say_goodbye("go home");
    AWAIT(state == TW_CLOSED, run_both());

    enet_socket_send(server->socket, &client_address,
                     &(ENetBuffer){ .data = "stray", .dataLength = 5 }, 1);
    AWAIT(is_readable(), (void)0);
    tw_client_poll(client, now);
    cr_assert_not(is_readable());
}

static void run_stranger(raw_client *stranger)
{
    raw_poll(stranger);
    run_both();
}

Test(transport, a_stranger_cannot_connect_to_the_client)
{
    connect_with((tw_client_options){ 0 });
    raw_client stranger = { 0 };
    raw_connect(&stranger, visitor->address.port);
    REPEAT_FOR(0.1, run_stranger(&stranger));
    cr_assert_not(stranger.connected);
    raw_free(&stranger);
}

static void send_written(control_writer *writer, cipher *keys)
{
    message item = control_as_message(writer);
    raw_queue(visitor, keys, &item);
}

Test(transport, a_client_with_a_ticket_believes_no_server_that_lacks_its_signature)
{
    connect_with(
        (tw_client_options){ .ticket = "e30.e30.c2lnbmF0dXJlIHNpZ25hdHVyZSBzaWduYXR1cmUgMzI" });
    AWAIT(packets_heard, run_both());

    key_exchange theirs = { .secret = "anything" };
    credential shown;
    connection_keys keys;
    control_writer writer = { 0 };
    message offer = { .data = last_packet, .size = last_size };
    cr_assert(key_exchange_read_offer(&theirs, &offer, &shown, &(error){ 0 }) &&
              key_exchange_write_answer(&theirs, &shown, &writer, &keys, &(error){ 0 }));
    send_written(&writer, NULL);
    goodbye_write(&writer, &(error){ .text = "sealed as an open server would" });
    send_written(&writer, &keys.cipher);
    control_writer_free(&writer);

    AWAIT(state == TW_CLOSED, run_both());
    assert_contains(tw_client_error(client), "does not hold the keys");
}
