#include "tests/support/loopback.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>

struct sockaddr_in loopback_address(const char *ip, uint16_t port)
{
    return (struct sockaddr_in){ AF_INET, htons(port), .sin_addr = { inet_addr(ip) } };
}

net_address loopback_net_address(const char *ip, uint16_t port)
{
    return socket_address_read(&(socket_address){ .v4 = loopback_address(ip, port) }.any);
}

static int bind_free_port(const char *ip, int type)
{
    struct sockaddr_in local = loopback_address(ip, 0);
    int opened = socket(AF_INET, type | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(opened, (struct sockaddr *)&local, sizeof local), 0);
    return opened;
}

int loopback_socket(const char *ip)
{
    return bind_free_port(ip, SOCK_DGRAM | SOCK_NONBLOCK);
}

int loopback_listen(void)
{
    int listener = bind_free_port("127.0.0.1", SOCK_STREAM);
    cr_assert_eq(listen(listener, SOMAXCONN), 0);
    return listener;
}

int loopback_connect(uint16_t port)
{
    struct sockaddr_in remote = loopback_address("127.0.0.1", port);
    int opened = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(connect(opened, (struct sockaddr *)&remote, sizeof remote), 0);
    return opened;
}

uint16_t local_port(int socket)
{
    struct sockaddr_in local = { 0 };
    cr_assert_eq(getsockname(socket, (struct sockaddr *)&local, &(socklen_t){ sizeof local }), 0);
    return ntohs(local.sin_port);
}
