#include "tests/e2e/relay.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

static ENetSocket open_socket(ENetAddress *local)
{
    ENetSocket udp_socket = enet_socket_create(ENET_SOCKET_TYPE_DATAGRAM);
    enet_address_set_host_ip(local, "127.0.0.1");
    cr_assert(enet_socket_bind(udp_socket, local) == 0 &&
              enet_socket_get_address(udp_socket, local) == 0);
    enet_socket_set_option(udp_socket, ENET_SOCKOPT_NONBLOCK, 1);
    return udp_socket;
}

void relay_open(relay *self, uint16_t server_port)
{
    ENetAddress front = { 0 };
    *self = (relay){ .front = open_socket(&front), .back = open_socket(&(ENetAddress){ 0 }) };
    self->server = (ENetAddress){ front.host, server_port };
    snprintf(self->address, sizeof self->address, "127.0.0.1:%hu", front.port);
}

void relay_close(relay *self)
{
    enet_socket_destroy(self->front);
    enet_socket_destroy(self->back);
    array_free(&self->capture);
}

static void forward(relay *self, ENetSocket in, ENetAddress *from, ENetSocket out,
                    const ENetAddress *to)
{
    uint8_t bytes[ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = { .data = bytes, .dataLength = sizeof bytes };
    for (int size; (size = enet_socket_receive(in, from, &buffer, 1)) > 0;) {
        uint32_t before = self->capture.count;
        cr_assert(array_extend(&self->capture, before + (size_t)size));
        memcpy(self->capture.items + before, bytes, (size_t)size);
        if (!self->broken && (size < self->lose_min || size > self->lose_max))
            enet_socket_send(out, to, &(ENetBuffer){ .data = bytes, .dataLength = (size_t)size },
                             1);
    }
}

void relay_run(relay *self)
{
    forward(self, self->front, &self->client, self->back, &self->server);
    forward(self, self->back, &(ENetAddress){ 0 }, self->front, &self->client);
}

void relay_change_port(relay *self)
{
    ENetSocket new_socket = open_socket(&(ENetAddress){ 0 });
    enet_socket_destroy(self->back);
    self->back = new_socket;
}

bool relay_captured(const relay *self, const void *bytes, size_t size)
{
    for (size_t at = 0; at + size <= self->capture.count; at++)
        if (memcmp(self->capture.items + at, bytes, size) == 0)
            return true;
    return false;
}
