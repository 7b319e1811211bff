#include "protocol/udp/socket_address.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

bool sockets_start(error *problem)
{
    (void)problem;
    return true;
}

void sockets_stop(void)
{
}

bool socket_fail(error *problem, const char *action)
{
    return error_fail(problem, "cannot %s: %s", action, strerror(errno));
}

static int close_and_fail(int descriptor)
{
    int failure = errno;
    if (descriptor >= 0)
        close(descriptor);
    errno = failure;
    return -1;
}

int socket_open(int family, int type)
{
    int opened = socket(family, type, 0);
    bool works = opened >= 0 && fcntl(opened, F_SETFD, FD_CLOEXEC) == 0 &&
                 fcntl(opened, F_SETFL, O_NONBLOCK) == 0;
    return works ? opened : close_and_fail(opened);
}

static bool set_option(int descriptor, int level, int name, int value)
{
    return setsockopt(descriptor, level, name, &value, sizeof value) == 0;
}

int socket_open_bound(net_address *local, int type)
{
    int family = socket_family(local), opened = socket_open(family, type);
    socket_address address = socket_address_of(local, family);
    if (opened < 0 || (family == AF_INET6 && !set_option(opened, IPPROTO_IPV6, IPV6_V6ONLY, 0)) ||
        (type == SOCK_STREAM && !set_option(opened, SOL_SOCKET, SO_REUSEADDR, 1)) ||
        bind(opened, &address.any, socket_address_size(&address.any)) != 0 ||
        getsockname(opened, &address.any, &(socklen_t){ sizeof address }) != 0)
        return close_and_fail(opened);
    *local = socket_address_read(&address.any);
    return opened;
}

void socket_close(int descriptor)
{
    close(descriptor);
}

bool socket_connect(int descriptor, const struct sockaddr *to)
{
    return connect(descriptor, to, socket_address_size(to)) == 0;
}

void socket_set_receive_buffer(int descriptor, int bytes)
{
    set_option(descriptor, SOL_SOCKET, SO_RCVBUF, bytes);
}

void socket_send_to(int descriptor, const struct sockaddr *to, const void *bytes, size_t size)
{
    sendto(descriptor, bytes, size, 0, to, socket_address_size(to));
}

int socket_receive_from(int descriptor, socket_address *from, void *bytes, size_t capacity)
{
    return (int)recvfrom(descriptor, bytes, capacity, 0, &from->any, &(socklen_t){ sizeof *from });
}
