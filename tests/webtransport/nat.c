#include "tests/webtransport/nat.h"

#include "common/cli/clock.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <unistd.h>

struct sockaddr_in loopback_address(const char *ip, uint16_t port)
{
    return (struct sockaddr_in){ AF_INET, htons(port), .sin_addr = { inet_addr(ip) } };
}

net_address loopback_net_address(const char *ip, uint16_t port)
{
    return socket_address_read(&(socket_address){ .v4 = loopback_address(ip, port) }.any);
}

int loopback_socket(const char *ip)
{
    struct sockaddr_in local = loopback_address(ip, 0);
    int opened = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(opened, (struct sockaddr *)&local, sizeof local), 0);
    return opened;
}

void nat_open(nat *self, uint16_t server_port, const link_conditions *each_way)
{
    *self = (nat){ .inside = loopback_socket("127.0.0.1"),
                   .outside = loopback_socket("127.0.0.1"),
                   .server = loopback_address("127.0.0.1", server_port),
                   .up = link_create(each_way, 1),
                   .down = link_create(each_way, 2) };
    struct sockaddr_in inside = { 0 };
    getsockname(self->inside, (struct sockaddr *)&inside, &(socklen_t){ sizeof inside });
    self->port = ntohs(inside.sin_port);
}

void nat_close(nat *self)
{
    close(self->inside);
    close(self->outside);
    link_destroy(self->up);
    link_destroy(self->down);
}

void nat_move(nat *self, const char *ip)
{
    int old = self->outside;
    self->outside = loopback_socket(ip);
    close(old);
}

static void take(nat *self, int from, struct sockaddr_in *sender, simulated_link *link)
{
    uint8_t bytes[2048];
    for (ssize_t size; (size = recvfrom(from, bytes, sizeof bytes, 0, (struct sockaddr *)sender,
                                        &(socklen_t){ sizeof *sender })) > 0;) {
        link_send(link, &(message){ MESSAGE_UNRELIABLE, 0, clock_now_us(), bytes, (size_t)size });
        self->full_datagrams += size >= 1160;
        if ((size_t)size > self->largest_datagram)
            self->largest_datagram = (size_t)size;
    }
}

static void pass_on(simulated_link *link, int through, const struct sockaddr_in *to)
{
    for (message item; link_receive(link, clock_now_us(), &item);)
        sendto(through, item.data, item.size, 0, (const struct sockaddr *)to, sizeof *to);
}

void nat_run(nat *self)
{
    take(self, self->inside, &self->client, self->up);
    take(self, self->outside, &self->server, self->down);
    pass_on(self->up, self->outside, &self->server);
    pass_on(self->down, self->inside, &self->client);
}
