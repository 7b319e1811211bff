#define _GNU_SOURCE
#include "tests/support/udp_relay.h"

#include "common/cli/clock.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

void udp_relay_open(udp_relay *self, uint16_t server_port, const link_conditions *each_way)
{
    *self = (udp_relay){ .inside = loopback_socket("127.0.0.1"),
                         .outside = loopback_socket("127.0.0.1"),
                         .server = loopback_address("127.0.0.1", server_port),
                         .up = link_create(each_way, 1),
                         .down = link_create(each_way, 2) };
    self->port = local_port(self->inside);
}

void udp_relay_close(udp_relay *self)
{
    close(self->inside);
    close(self->outside);
    link_destroy(self->up);
    link_destroy(self->down);
    array_free(&self->capture);
}

static void take(udp_relay *self, const uint8_t *bytes, size_t size, simulated_link *link)
{
    cr_assert(array_append(&self->capture, bytes, size));
    self->full_datagrams += size >= 1160;
    if (size > self->largest_datagram)
        self->largest_datagram = size;
    if (!self->broken && (size < self->lose_min || size > self->lose_max))
        link_send(link, &(message){ MESSAGE_UNRELIABLE, 0, clock_now_us(), bytes, size });
}

static void take_all(udp_relay *self, int from, struct sockaddr_in *sender, simulated_link *link)
{
    uint8_t bytes[4096];
    for (ssize_t size; (size = recvfrom(from, bytes, sizeof bytes, 0, (struct sockaddr *)sender,
                                        &(socklen_t){ sizeof *sender })) > 0;)
        take(self, bytes, (size_t)size, link);
}

static void pass_on(simulated_link *link, int through, const struct sockaddr_in *to)
{
    for (message item; link_receive(link, clock_now_us(), &item);)
        sendto(through, item.data, item.size, 0, (const struct sockaddr *)to, sizeof *to);
}

void udp_relay_run(udp_relay *self)
{
    take_all(self, self->inside, &self->client, self->up);
    take_all(self, self->outside, &(struct sockaddr_in){ 0 }, self->down);
    pass_on(self->up, self->outside, &self->server);
    pass_on(self->down, self->inside, &self->client);
}

void udp_relay_move(udp_relay *self, const char *ip)
{
    int old = self->outside;
    self->outside = loopback_socket(ip);
    close(old);
}

bool udp_relay_captured(const udp_relay *self, const void *bytes, size_t size)
{
    return self->capture.count && memmem(self->capture.items, self->capture.count, bytes, size);
}
