/* When a first join is tried again, against a plain ENet server and on the test's own clock. */
#include "protocol/wire/wire.h"
#include "tests/support/await.h"
#include "tests/support/raw_client.h"

#include <tickwire/client.h>

#define TICKET "e30.e30.c2lnbmF0dXJlIHNpZ25hdHVyZSBzaWduYXR1cmUgMzI"

static const error BUSY = { "the server is busy", TW_CAUSE_UNAVAILABLE };

static ENetHost *server;
static char server_address[32];
static ENetPeer *newest_peer;
static uint32_t connects, packets;
static cipher keys;
static bool answers;

static tw_client *client;
static uint32_t state;
static double now;

static void start(void)
{
    ENetAddress local = { 0 };
    enet_address_set_host_ip(&local, "127.0.0.1");
    server = enet_host_create(&local, 64, WIRE_CHANNELS, 0, 0);
    cr_assert_not_null(server);
    snprintf(server_address, sizeof server_address, "127.0.0.1:%hu", server->address.port);
}

static void stop(void)
{
    tw_client_destroy(client);
    enet_host_destroy(server);
}

TestSuite(retry, .init = start, .fini = stop);

static void send_and_free(control_writer *writer, cipher *encryption)
{
    message payload = control_as_message(writer);
    raw_queue(newest_peer, encryption, &payload);
    control_writer_free(writer);
}

static void answer_offer(const ENetPacket *packet)
{
    key_exchange exchange = { .secret = "anything" };
    credential offered, whole;
    connection_keys agreed;
    control_writer writer = { 0 };
    message offer = { .data = packet->data, .size = packet->dataLength };
    cr_assert(credential_from_ticket(&whole, TICKET, &(error){ 0 }) &&
              key_exchange_read_offer(&exchange, &offer, &offered, &(error){ 0 }) &&
              key_exchange_write_answer(&exchange, &whole, &writer, &agreed, &(error){ 0 }));
    keys = agreed.cipher;
    answers = false;
    send_and_free(&writer, NULL);
}

static void run_both(void)
{
    state = tw_client_poll(client, now);
    for (ENetEvent event; enet_host_service(server, &event, 0) > 0;) {
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            newest_peer = event.peer;
            connects++;
        } else if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            packets++;
            if (answers)
                answer_offer(event.packet);
            enet_packet_destroy(event.packet);
        }
    }
}

static void connect_client(void)
{
    tw_client_destroy(client);
    client = tw_client_connect(&(tw_client_options){ .address = server_address, .ticket = TICKET });
    now = connects = packets = 0;
    AWAIT(packets, run_both());
}

static void send_reason(void (*write)(control_writer *, const error *), cipher *encryption)
{
    control_writer writer = { 0 };
    write(&writer, &BUSY);
    send_and_free(&writer, encryption);
}

/* Returns how long the client took to come back, if it did. */
static double refuse_once(void)
{
    send_reason(retry_write, NULL);
    AWAIT(newest_peer->state == ENET_PEER_STATE_DISCONNECTED, run_both());
    double refused_at = now;
    for (uint32_t before = connects; connects == before && state != TW_CLOSED;) {
        now = tw_client_next_poll_seconds(client);
        for (int datagram = 0; datagram < 3; datagram++) /* ENet's own handshake */
            run_both();
    }
    return now - refused_at;
}

Test(retry, a_refused_client_backs_off_until_its_timeout_and_then_gives_the_reason)
{
    connect_client();
    refuse_once();
    cr_assert_eq(state, TW_CONNECTING);
    cr_assert_str_eq(tw_client_get_status(client)->waiting, BUSY.text);

    while (state != TW_CLOSED)
        cr_assert_leq(refuse_once(), 2.1);
    cr_assert_float_eq(now, 10, 0.001);
    cr_assert(connects >= 6 && connects <= 25, "%u attempts", connects);
    assert_contains(tw_client_error(client), BUSY.text);
    cr_assert_eq(tw_client_get_status(client)->cause, TW_CAUSE_UNAVAILABLE);
    cr_assert_str_empty(tw_client_get_status(client)->waiting);
}

Test(retry, clients_that_are_refused_together_come_back_apart)
{
    double least = 10, most = 0;
    for (int i = 0; i < 30; i++) {
        connect_client();
        double delay = refuse_once();
        least = delay < least ? delay : least;
        most = delay > most ? delay : most;
    }
    cr_assert_gt(most - least, 0.05);
}

Test(retry, a_handshake_that_goes_silent_is_started_again)
{
    connect_client();
    now = 5.01;
    AWAIT(connects == 2, run_both());
    now = 10.01;
    run_both();
    assert_contains(tw_client_error(client), "silent for 10 s");
}

Test(retry, a_goodbye_is_final)
{
    connect_client();
    refuse_once();
    send_reason(goodbye_write, NULL);
    AWAIT(state == TW_CLOSED, run_both());
    cr_assert_eq(connects, 2);
}

static void send_hello(void)
{
    answers = true;
    connect_client();
    AWAIT(packets == 2, run_both());
}

Test(retry, a_ticket_is_not_offered_again_once_its_hello_was_sent)
{
    send_hello();
    send_reason(retry_write, &keys);
    AWAIT(state == TW_CLOSED, run_both());
    cr_assert_eq(connects, 1);

    send_hello();
    for (; state != TW_CLOSED; now += 0.5)
        run_both();
    cr_assert(connects == 1 && now >= 10);
}
