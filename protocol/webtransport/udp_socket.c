#define _GNU_SOURCE
#include "protocol/webtransport/udp_socket.h"

#include <assert.h>
#include <errno.h>
#include <netinet/in.h>
#include <stdalign.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct udp_datagram {
    struct iovec payload;
    size_t control_size;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    ngtcp2_sockaddr_union remote;
    uint8_t bytes[UDP_MAX_RECEIVED];
} udp_datagram;

/* Addresses. */

socklen_t udp_address_size(const struct sockaddr *address)
{
    return address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6);
}

net_address udp_net_address(const struct sockaddr *address)
{
    ngtcp2_sockaddr_union from;
    memcpy(&from, address, udp_address_size(address));
    net_address converted = NET_ADDRESS_V4(0, 0, 0, 0);
    if (address->sa_family == AF_INET)
        memcpy(converted.ip + NET_ADDRESS_V4_OFFSET, &from.in.sin_addr, sizeof from.in.sin_addr);
    else
        memcpy(converted.ip, &from.in6.sin6_addr, sizeof converted.ip);
    converted.port = ntohs(address->sa_family == AF_INET ? from.in.sin_port : from.in6.sin6_port);
    return converted;
}

/* Opening and closing. */

static bool open_socket(udp_socket *self, const struct sockaddr *address)
{
    int type = SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    *self = (udp_socket){ .descriptor = socket(address->sa_family, type, 0) };
    return self->descriptor >= 0;
}

static bool set_option(const udp_socket *self, int level, int name, int value)
{
    return setsockopt(self->descriptor, level, name, &value, sizeof value) == 0;
}

static bool find_local_address(udp_socket *self)
{
    return getsockname(self->descriptor, &self->local.sa, &(socklen_t){ sizeof self->local }) == 0;
}

bool udp_listen(udp_socket *self, const struct sockaddr *local, int buffer_bytes)
{
    return open_socket(self, local) &&
           (local->sa_family == AF_INET ? set_option(self, IPPROTO_IP, IP_PKTINFO, 1)
                                        : set_option(self, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1)) &&
           set_option(self, SOL_SOCKET, SO_RCVBUF, buffer_bytes) &&
           set_option(self, SOL_SOCKET, SO_SNDBUF, buffer_bytes) &&
           bind(self->descriptor, local, udp_address_size(local)) == 0 && find_local_address(self);
}

bool udp_connect(udp_socket *self, const struct sockaddr *remote)
{
    return open_socket(self, remote) &&
           connect(self->descriptor, remote, udp_address_size(remote)) == 0 &&
           find_local_address(self);
}

void udp_close(udp_socket *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    array_free(&self->unsent);
}

/* Receiving. */

static struct msghdr header_of(udp_datagram *datagram, socklen_t address_size)
{
    datagram->payload.iov_base = datagram->bytes;
    return (struct msghdr){ .msg_name = &datagram->remote,
                            .msg_namelen = address_size,
                            .msg_iov = &datagram->payload,
                            .msg_iovlen = 1,
                            .msg_control = datagram->control,
                            .msg_controllen = datagram->control_size };
}

static ngtcp2_sockaddr_union dialled_address(const udp_socket *self, struct msghdr *header)
{
    ngtcp2_sockaddr_union local = self->local;
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && control->cmsg_level == IPPROTO_IP)
        local.in.sin_addr = ((const struct in_pktinfo *)CMSG_DATA(control))->ipi_addr;
    else if (control && control->cmsg_level == IPPROTO_IPV6)
        local.in6.sin6_addr = ((const struct in6_pktinfo *)CMSG_DATA(control))->ipi6_addr;
    return local;
}

bool udp_receive(udp_socket *self, udp_receiver *receive, void *context)
{
    udp_datagram datagrams[UDP_BATCH];
    struct mmsghdr headers[UDP_BATCH];
    socklen_t address_size = udp_address_size(&self->local.sa);
    for (size_t i = 0; i < UDP_BATCH; i++) {
        datagrams[i].payload.iov_len = sizeof datagrams[i].bytes;
        datagrams[i].control_size = sizeof datagrams[i].control;
        headers[i].msg_hdr = header_of(&datagrams[i], address_size);
    }
    int count = recvmmsg(self->descriptor, headers, UDP_BATCH, 0, NULL);
    self->errors += count < 0 && errno != EAGAIN;

    for (int i = 0; i < count; i++) {
        ngtcp2_sockaddr_union local = dialled_address(self, &headers[i].msg_hdr);
        ngtcp2_path path = { .local = { &local.sa, address_size },
                             .remote = { &datagrams[i].remote.sa, address_size } };
        self->datagrams++;
        if (headers[i].msg_len && !(headers[i].msg_hdr.msg_flags & MSG_TRUNC))
            receive(context, &path, datagrams[i].bytes, headers[i].msg_len);
    }
    return count == UDP_BATCH;
}

/* Sending. */

static void put_control(udp_datagram *datagram, int level, int type, const void *data, size_t size)
{
    memset(datagram->control, 0, sizeof datagram->control);
    struct cmsghdr *control = (struct cmsghdr *)datagram->control;
    *control =
        (struct cmsghdr){ .cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type };
    memcpy(CMSG_DATA(control), data, size);
    datagram->control_size = CMSG_SPACE(size);
}

static void set_source(udp_datagram *datagram, const ngtcp2_addr *address)
{
    ngtcp2_sockaddr_union local;
    memcpy(&local, address->addr, address->addrlen);
    if (address->addr->sa_family == AF_INET) {
        struct in_pktinfo source = { .ipi_spec_dst = local.in.sin_addr };
        put_control(datagram, IPPROTO_IP, IP_PKTINFO, &source, sizeof source);
    } else {
        struct in6_pktinfo source = { .ipi6_addr = local.in6.sin6_addr };
        put_control(datagram, IPPROTO_IPV6, IPV6_PKTINFO, &source, sizeof source);
    }
}

void udp_send(udp_socket *self, const ngtcp2_path *path, const uint8_t *bytes, size_t size)
{
    assert(size <= UDP_MAX_SENT);
    if (!array_reserve(&self->unsent, self->unsent.count + 1))
        return;
    udp_datagram *datagram = &self->unsent.items[self->unsent.count++];
    memcpy(&datagram->remote, path->remote.addr, path->remote.addrlen);
    set_source(datagram, &path->local);
    memcpy(datagram->bytes, bytes, size);
    datagram->payload.iov_len = size;
    if (self->unsent.count == UDP_BATCH)
        udp_flush(self);
}

void udp_flush(udp_socket *self)
{
    struct mmsghdr headers[UDP_BATCH];
    uint32_t count = self->unsent.count;
    for (uint32_t i = 0; i < count; i++)
        headers[i].msg_hdr = header_of(&self->unsent.items[i], udp_address_size(&self->local.sa));

    /* A datagram that the system refuses is lost, and those behind it still leave. */
    for (uint32_t done = 0; done < count;) {
        int sent = sendmmsg(self->descriptor, headers + done, count - done, 0);
        self->errors += sent < 1;
        done += sent < 1 ? 1 : (uint32_t)sent;
    }
    self->unsent.count = 0;
}
