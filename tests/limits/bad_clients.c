#include "tests/limits/bad_clients.h"

#include "common/base/random.h"
#include "protocol/codec/packet.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>

static void send_garbage(bad_client *self)
{
    uint8_t noise[1200];
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = (uint8_t)random_next(&self->random);
    ENetBuffer datagram = { noise, 1 + random_below(&self->random, sizeof noise) };
    for (int i = 0; i < 10; i++)
        enet_socket_send(self->line.host->socket, &self->line.peer->address, &datagram, 1);
    raw_send_unreliable(&self->line, noise, 1 + random_below(&self->random, 200));
    raw_send_reliable(&self->line, noise, 1 + random_below(&self->random, 200));
}

/* Of a type that is safe to skip, so only their number is wrong. */
static void flood(bad_client *self)
{
    control_writer writer = { 0 };
    control_begin(&writer, "chatter", 0);
    message item = control_as_message(&writer);
    for (int i = 0; i < 300; i++)
        raw_queue(self->line.peer, &self->line.keys.cipher, &item);
    control_writer_free(&writer);
}

static void acknowledge_the_unsent(bad_client *self)
{
    uint8_t bytes[64] = { 0 };
    bit_writer writer = { .bytes = bytes };
    client_packet_put(&writer, &(client_packet){ .tick = 20000, .count = PACKET_WINDOW });
    raw_send_unreliable(&self->line, bytes, bits_to_bytes(writer.count));
}

static void leave_half_open(const bad_client *self)
{
    enum { AT_ONCE = 4 };
    ENetAddress local = { 0 }, server = { .port = self->port };
    enet_address_set_host_ip(&local, "127.0.0.3");
    enet_address_set_host_ip(&server, "127.0.0.1");
    ENetHost *crowd = enet_host_create(&local, AT_ONCE, 0, 0, 0);
    cr_assert_not_null(crowd);
    for (int i = 0; i < AT_ONCE; i++)
        enet_host_connect(crowd, &server, WIRE_CHANNELS, 0);
    enet_host_flush(crowd);
    enet_host_destroy(crowd);
}

/* Says whether it has a seat, and is being sent snapshots. */
static bool get_in(bad_client *self)
{
    raw_client *line = &self->line;
    if (!line->host) {
        line->from = "127.0.0.2";
        raw_connect(line, self->port);
    }
    bool was_connected = line->connected;
    raw_poll(line);
    if (line->connected && !was_connected)
        raw_begin_handshake(line, "");
    if (*line->goodbye.text)
        self->goodbye = line->goodbye;
    if (line->disconnected)
        raw_free(line);
    return line->unsequenced_count > 0 && !*line->goodbye.text;
}

void bad_client_act(bad_client *self)
{
    if (self->habit != LEAVES_HALF_OPEN && !get_in(self))
        return;
    self->misdeeds++;
    if (self->habit == SENDS_GARBAGE)
        send_garbage(self);
    else if (self->habit == SENDS_OVERSIZE)
        raw_send_reliable(&self->line, NULL, WIRE_MAX_FROM_CLIENT + 1);
    else if (self->habit == FLOODS)
        flood(self);
    else if (self->habit == LEAVES_HALF_OPEN)
        leave_half_open(self);
    else if (self->habit == ACKNOWLEDGES_THE_UNSENT)
        acknowledge_the_unsent(self);
}

void bad_client_leave(bad_client *self)
{
    if (self->line.host)
        raw_free(&self->line);
}
