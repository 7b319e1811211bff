#include "tests/limits/bad_clients.h"

#include "common/base/random.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>

static void send_garbage(bad_client *self)
{
    uint8_t bytes[1200];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&self->random);
    ENetBuffer datagram = { bytes, 1 + random_below(&self->random, sizeof bytes) };
    for (int i = 0; i < 10; i++)
        enet_socket_send(self->raw.host->socket, &self->raw.peer->address, &datagram, 1);
    raw_send_unreliable(&self->raw, bytes, 1 + random_below(&self->random, 200));
    raw_send_reliable(&self->raw, bytes, 1 + random_below(&self->random, 200));
}

/* The messages are of a type that the server skips, so only their rate is wrong. */
static void flood(bad_client *self)
{
    control_writer writer = { 0 };
    control_begin(&writer, "chatter", 0);
    message payload = control_as_message(&writer);
    for (int i = 0; i < 300; i++)
        raw_queue(self->raw.peer, &self->raw.keys.cipher, &payload);
    control_writer_free(&writer);
}

static void acknowledge_the_unsent(bad_client *self)
{
    uint8_t bytes[64] = { 0 };
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &(client_packet){ .tick = 20000, .count = PACKET_WINDOW });
    raw_send_unreliable(&self->raw, bytes, bits_to_bytes(writer.count));
}

static void leave_half_open(const bad_client *self)
{
    enum { AT_ONCE = 4 };
    ENetAddress local = { 0 }, server = { .port = self->port };
    enet_address_set_host_ip(&local, "127.0.0.3");
    enet_address_set_host_ip(&server, "127.0.0.1");
    ENetHost *host = enet_host_create(&local, AT_ONCE, 0, 0, 0);
    cr_assert_not_null(host);
    for (int i = 0; i < AT_ONCE; i++)
        enet_host_connect(host, &server, WIRE_CHANNELS, 0);
    enet_host_flush(host);
    enet_host_destroy(host);
}

/* Returns whether it has joined and is being sent snapshots. */
static bool ensure_joined(bad_client *self)
{
    raw_client *raw = &self->raw;
    if (!raw->host) {
        raw->from = "127.0.0.2";
        raw_connect(raw, self->port);
    }
    bool was_connected = raw->connected;
    raw_poll(raw);
    if (raw->connected && !was_connected)
        raw_begin_handshake(raw, "");
    if (*raw->goodbye.text)
        self->goodbye = raw->goodbye;
    if (raw->disconnected)
        raw_free(raw);
    return raw->unsequenced_count > 0 && !*raw->goodbye.text;
}

void bad_client_step(bad_client *self)
{
    if (self->kind != LEAVES_HALF_OPEN && !ensure_joined(self))
        return;
    self->attempts++;
    if (self->kind == SENDS_GARBAGE)
        send_garbage(self);
    else if (self->kind == SENDS_OVERSIZE)
        raw_send_reliable(&self->raw, NULL, WIRE_MAX_FROM_CLIENT + 1);
    else if (self->kind == FLOODS)
        flood(self);
    else if (self->kind == LEAVES_HALF_OPEN)
        leave_half_open(self);
    else if (self->kind == ACKNOWLEDGES_THE_UNSENT)
        acknowledge_the_unsent(self);
}

void bad_client_leave(bad_client *self)
{
    if (self->raw.host)
        raw_free(&self->raw);
}
