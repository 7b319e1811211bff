/* What the ENet transport of either end holds while a reliable message is missing. */
#include "protocol/enet/enet_transport.h"
#include "protocol/wire/wire.h"
#include "tests/support/await.h"

enum { LIMIT = 16 * 1024, MAX_MESSAGE = 4000, LATER_MESSAGES = 60 };

static enet_transport receiver;
static ENetHost *sender;
static ENetPeer *to_receiver;
static uint32_t sent, received[MESSAGE_UNRELIABLE + 1];

static void on_opened(void *context, transport_peer *peer)
{
    (void)context, (void)peer;
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    (void)context, (void)peer;
    if (item->kind == MESSAGE_RELIABLE)
        cr_assert_eq(*(const uint8_t *)item->data, received[MESSAGE_RELIABLE]);
    received[item->kind]++;
}

static void run_both(void)
{
    enet_host_service(sender, &(ENetEvent){ 0 }, 0);
    enet_transport_poll(&receiver.base);
}

static void start(void)
{
    ENetAddress local = { 0 };
    enet_address_set_host_ip(&local, "127.0.0.1");
    receiver =
        (enet_transport){ .base.listener = { .opened = on_opened, .received = on_received } };
    cr_assert(enet_transport_init(&receiver, 1, MAX_MESSAGE, LIMIT) &&
              enet_socket_bind(receiver.host->socket, &local) == 0 &&
              enet_socket_get_address(receiver.host->socket, &local) == 0);
    sender = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    to_receiver = enet_host_connect(sender, &local, WIRE_CHANNELS, 0);
    AWAIT(receiver.host->connectedPeers, run_both());
}

static void stop(void)
{
    enet_host_destroy(sender);
    enet_transport_free(&receiver);
}

TestSuite(reordering, .init = start, .fini = stop);

/* Numbers a message, as ENet would, without sending it. */
static void skip_message(uint16_t commands)
{
    to_receiver->channels[WIRE_CHANNEL_RELIABLE].outgoingReliableSequenceNumber += commands;
    sent++;
}

static void send_message(size_t size)
{
    ENetPacket *packet = enet_packet_create(NULL, size, ENET_PACKET_FLAG_RELIABLE);
    memset(packet->data, (int)sent++, size);
    cr_assert_eq(enet_peer_send(to_receiver, WIRE_CHANNEL_RELIABLE, packet), 0);
}

static void send_unreliable(void)
{
    to_receiver->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    enet_peer_send(to_receiver, WIRE_CHANNEL_UNRELIABLE,
                   enet_packet_create("x", 1, ENET_PACKET_FLAG_UNSEQUENCED));
}

static size_t held_bytes(void)
{
    return receiver.host->peers[0].totalWaitingData;
}

static void overtake_first_message(uint16_t commands)
{
    skip_message(commands);
    for (int i = 0; i < LATER_MESSAGES; i++)
        send_message(1000);
    AWAIT(held_bytes() >= LIMIT, run_both());
}

/* It shares its datagram with an unreliable message. */
static void send_first_message(size_t size)
{
    to_receiver->channels[WIRE_CHANNEL_RELIABLE].outgoingReliableSequenceNumber = 0;
    sent = 0;
    send_unreliable();
    send_message(size);
    AWAIT(received[MESSAGE_RELIABLE] == 1 + LATER_MESSAGES, run_both());
}

Test(reordering, the_missing_message_is_taken_at_the_limit)
{
    overtake_first_message(1);
    send_first_message(700);
}

Test(reordering, so_is_one_in_fragments)
{
    overtake_first_message(3);
    send_first_message(3000);
}

Test(reordering, a_message_that_never_comes_holds_bounded_memory_and_no_unreliable_one)
{
    overtake_first_message(1);
    REPEAT_FOR(0.1, run_both());
    AWAIT(received[MESSAGE_UNRELIABLE], (send_unreliable(), run_both()));
    cr_assert_leq(held_bytes(), LIMIT + MAX_MESSAGE);
}
