#include "tests/support/raw_client.h"

#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"

#include <criterion/criterion.h>
#include <stdio.h>

static char zeros[WIRE_MAX_FROM_SERVER];

void raw_connect(raw_client *self, uint16_t port)
{
    ENetAddress server = { .port = port };
    enet_address_set_host_ip(&server, "127.0.0.1");
    self->host = enet_host_create(NULL, 1, 0, self->bandwidth, 0);
    cr_assert_not_null(self->host);
    if (self->mtu)
        self->host->mtu = self->host->peers[0].mtu = self->mtu;
    self->peer =
        enet_host_connect(self->host, &server, self->channels ? self->channels : WIRE_CHANNELS, 0);
    cr_assert_not_null(self->peer);
}

static void note_packet(raw_client *self, const ENetPacket *packet)
{
    self->unsequenced_count += (packet->flags & ENET_PACKET_FLAG_UNSEQUENCED) != 0;
    if (!(packet->flags & ENET_PACKET_FLAG_RELIABLE))
        return;
    self->reliable_count++;

    message parsed;
    if (!message_parse(&parsed, packet->data, packet->dataLength, &(error){ 0 }))
        return;
    if (message_is(&parsed, "goodbye"))
        goodbye_read(&parsed, &self->goodbye);
    message_free(&parsed);
}

void raw_poll(raw_client *self)
{
    for (ENetEvent event; enet_host_service(self->host, &event, 0) > 0;) {
        self->connected |= event.type == ENET_EVENT_TYPE_CONNECT;
        self->disconnected |= event.type == ENET_EVENT_TYPE_DISCONNECT;
        if (event.type == ENET_EVENT_TYPE_RECEIVE) {
            note_packet(self, event.packet);
            enet_packet_destroy(event.packet);
        }
    }
}

void raw_free(raw_client *self)
{
    enet_host_destroy(self->host);
    *self = (raw_client){ 0 };
}

void raw_send(raw_client *self, uint8_t channel, uint32_t flags, const void *data, size_t size)
{
    ENetPacket *packet =
        data ? enet_packet_create(data, size, flags)
             : enet_packet_create(zeros, size, flags | ENET_PACKET_FLAG_NO_ALLOCATE);
    self->peer->packetThrottle = ENET_PEER_PACKET_THROTTLE_SCALE;
    if (enet_peer_send(self->peer, channel, packet) != 0)
        enet_packet_destroy(packet);
    enet_host_flush(self->host);
}

void raw_send_reliable(raw_client *self, const void *data, size_t size)
{
    raw_send(self, WIRE_CHANNEL_RELIABLE, ENET_PACKET_FLAG_RELIABLE, data, size);
}

void raw_send_unreliable(raw_client *self, const void *data, size_t size)
{
    raw_send(self, WIRE_CHANNEL_UNRELIABLE, ENET_PACKET_FLAG_UNSEQUENCED, data, size);
}

void raw_send_hello(raw_client *self, uint32_t version, const char *session)
{
    hello greeting = { .version = version, .name = "raw" };
    snprintf(greeting.session, sizeof greeting.session, "%s", session);
    message_writer writer = { 0 };
    hello_write(&writer, &greeting);
    raw_send_reliable(self, writer.bytes.items, writer.bytes.count);
    message_writer_free(&writer);
}

void raw_send_datagram(raw_client *self, size_t size)
{
    ENetBuffer buffer = { .data = zeros, .dataLength = size };
    cr_assert_eq(enet_socket_send(self->host->socket, &self->peer->address, &buffer, 1), (int)size);
}
