#define _GNU_SOURCE
#include "protocol/udp/udp_socket.h"

#include <assert.h>
#include <errno.h>
#include <stdalign.h>
#include <unistd.h>

/* What the header of one datagram points at. */
typedef struct envelope {
    struct iovec payload;
    alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct in6_pktinfo))];
    socket_address remote;
} envelope;

/* Opening and closing. */

static bool set_option(const udp_socket *self, int level, int name, int value)
{
    return setsockopt(self->descriptor, level, name, &value, sizeof value) == 0;
}

static bool report_dialled_addresses(const udp_socket *self)
{
    return net_address_is_v4(&self->local) ? set_option(self, IPPROTO_IP, IP_PKTINFO, 1)
                                           : set_option(self, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
}

bool udp_listen(udp_socket *self, const net_address *local, int buffer_bytes)
{
    *self = (udp_socket){ .local = *local, .is_wildcard = net_address_is_wildcard(local) };
    self->descriptor = socket_open_bound(&self->local, SOCK_DGRAM);
    return self->descriptor >= 0 && (!self->is_wildcard || report_dialled_addresses(self)) &&
           set_option(self, SOL_SOCKET, SO_RCVBUF, buffer_bytes) &&
           set_option(self, SOL_SOCKET, SO_SNDBUF, buffer_bytes);
}

bool udp_connect(udp_socket *self, const net_address *remote)
{
    *self = (udp_socket){ .descriptor = socket_open(socket_family(remote), SOCK_DGRAM) };
    socket_address address = socket_address_of(remote, socket_family(remote));
    if (self->descriptor < 0 || !socket_connect(self->descriptor, &address.any) ||
        getsockname(self->descriptor, &address.any, &(socklen_t){ sizeof address }) != 0)
        return false;
    self->local = socket_address_read(&address.any);
    return true;
}

void udp_close(udp_socket *self)
{
    if (self->descriptor >= 0)
        close(self->descriptor);
    array_free(&self->unsent);
}

uint32_t udp_receive_buffer_bytes(const udp_socket *self)
{
    int granted = 0;
    getsockopt(self->descriptor, SOL_SOCKET, SO_RCVBUF, &granted, &(socklen_t){ sizeof granted });
    return (uint32_t)granted / 2; /* Linux doubles the figure, for its own bookkeeping */
}

/* Receiving. */

static struct msghdr header_of(envelope *parts, socklen_t address_size, size_t control_size)
{
    return (struct msghdr){ .msg_name = &parts->remote,
                            .msg_namelen = address_size,
                            .msg_iov = &parts->payload,
                            .msg_iovlen = 1,
                            .msg_control = control_size ? parts->control : NULL,
                            .msg_controllen = control_size };
}

static net_address dialled_address(const udp_socket *self, struct msghdr *header)
{
    net_address local = self->local;
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (control && control->cmsg_level == IPPROTO_IP)
        memcpy(local.ip + NET_ADDRESS_V4_OFFSET,
               CMSG_DATA(control) + offsetof(struct in_pktinfo, ipi_spec_dst), 4);
    else if (control && control->cmsg_level == IPPROTO_IPV6)
        memcpy(local.ip, CMSG_DATA(control) + offsetof(struct in6_pktinfo, ipi6_addr), 16);
    return local;
}

bool udp_receive(udp_socket *self, datagram_handler *receive, void *context)
{
    uint8_t bytes[UDP_BATCH][DATAGRAM_MAX_RECEIVED];
    envelope parts[UDP_BATCH];
    struct mmsghdr headers[UDP_BATCH];
    for (size_t i = 0; i < UDP_BATCH; i++) {
        parts[i].payload = (struct iovec){ bytes[i], sizeof bytes[i] };
        headers[i].msg_hdr = header_of(&parts[i], sizeof parts[i].remote,
                                       self->is_wildcard ? sizeof parts[i].control : 0);
    }
    int count = recvmmsg(self->descriptor, headers, UDP_BATCH, 0, NULL);
    self->errors += count < 0 && errno != EAGAIN;

    for (int i = 0; i < count; i++) {
        net_path path = { dialled_address(self, &headers[i].msg_hdr),
                          socket_address_read(&parts[i].remote.any) };
        self->datagrams++;
        if (headers[i].msg_len && !(headers[i].msg_hdr.msg_flags & MSG_TRUNC))
            receive(context, &path, bytes[i], headers[i].msg_len);
    }
    return count == UDP_BATCH;
}

/* Sending. */

static size_t put_control(envelope *parts, int level, int type, const void *data, size_t size)
{
    memset(parts->control, 0, sizeof parts->control);
    struct cmsghdr *control = (struct cmsghdr *)parts->control;
    *control =
        (struct cmsghdr){ .cmsg_len = CMSG_LEN(size), .cmsg_level = level, .cmsg_type = type };
    memcpy(CMSG_DATA(control), data, size);
    return CMSG_SPACE(size);
}

/* Returns the size of the control message. */
static size_t put_source(envelope *parts, const net_address *source, int family)
{
    socket_address local = socket_address_of(source, family);
    struct in_pktinfo v4 = { .ipi_spec_dst = local.v4.sin_addr };
    struct in6_pktinfo v6 = { .ipi6_addr = local.v6.sin6_addr };
    return family == AF_INET ? put_control(parts, IPPROTO_IP, IP_PKTINFO, &v4, sizeof v4)
                             : put_control(parts, IPPROTO_IPV6, IPV6_PKTINFO, &v6, sizeof v6);
}

uint32_t udp_send_batch(const udp_socket *self, const udp_datagram *items, uint32_t count)
{
    assert(count <= UDP_BATCH);
    envelope parts[UDP_BATCH];
    struct mmsghdr headers[UDP_BATCH];
    int family = socket_family(&self->local);
    for (uint32_t i = 0; i < count; i++) {
        parts[i].payload = (struct iovec){ (void *)items[i].bytes, items[i].size };
        parts[i].remote = socket_address_of(&items[i].path.remote, family);
        headers[i].msg_hdr =
            header_of(&parts[i], socket_address_size(&parts[i].remote.any),
                      self->is_wildcard ? put_source(&parts[i], &items[i].path.local, family) : 0);
    }

    /* A datagram that the system refuses is lost, and those behind it still leave. */
    uint32_t refused = 0;
    for (uint32_t done = 0; done < count;) {
        int sent = sendmmsg(self->descriptor, headers + done, count - done, 0);
        refused += sent < 1;
        done += sent < 1 ? 1 : (uint32_t)sent;
    }
    return refused;
}

void udp_send(udp_socket *self, const net_path *path, const uint8_t *bytes, size_t size)
{
    assert(size <= DATAGRAM_MAX_SENT);
    if (!array_reserve(&self->unsent, self->unsent.count + 1))
        return;
    udp_datagram *next = &self->unsent.items[self->unsent.count++];
    next->path = *path;
    next->size = (uint32_t)size;
    memcpy(next->bytes, bytes, size);
    if (self->unsent.count == UDP_BATCH)
        udp_flush(self);
}

void udp_flush(udp_socket *self)
{
    if (self->unsent.count)
        self->errors += udp_send_batch(self, self->unsent.items, self->unsent.count);
    self->unsent.count = 0;
}
