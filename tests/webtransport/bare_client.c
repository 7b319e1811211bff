#include "tests/webtransport/bare_client.h"

#include "protocol/wire/handshake.h"
#include "tests/support/loopback.h"

#include <criterion/criterion.h>

static void on_opened(void *context, transport_peer *peer)
{
    (void)peer;
    ((bare_client *)context)->opened = true;
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    (void)peer;
    control_message parsed;
    if (!control_parse(&parsed, item->data, item->size, &(error){ 0 }))
        return;
    goodbye_read(&parsed, &((bare_client *)context)->goodbye);
    control_free(&parsed);
}

static void on_closed(void *context, transport_peer *peer)
{
    (void)peer;
    bare_client *self = context;
    self->ending = self->session->quic.failure;
    self->session = NULL;
}

void bare_connect(bare_client *self, const webtransport_target *target, const char *from)
{
    error problem;
    *self = (bare_client){ .via = webtransport_client_open(target, 60000, &problem) };
    cr_assert_not_null(self->via, "%s", problem.text);

    webtransport_endpoint *endpoint = &self->via->endpoint;
    net_address local = loopback_net_address(from, 0);
    socket_address server = socket_address_of(&target->address, AF_INET);
    udp_close(&endpoint->socket);
    cr_assert(udp_listen(&endpoint->socket, &local, 1 << 20));
    cr_assert_eq(connect(endpoint->socket.descriptor, &server.any, sizeof server.v4), 0);

    endpoint->base.listener =
        (transport_listener){ self, on_opened, on_received, .closed = on_closed };
    self->session = (webtransport_session *)endpoint->base.ops->connect(&endpoint->base);
    cr_assert_not_null(self->session);
}

void bare_poll(bare_client *self)
{
    if (self->via)
        self->via->endpoint.base.ops->poll(&self->via->endpoint.base);
}

void bare_free(bare_client *self)
{
    if (self->via)
        self->via->endpoint.base.ops->destroy(&self->via->endpoint.base);
    *self = (bare_client){ 0 };
}

void bare_write(bare_client *self, quic_stream stream, const void *bytes, size_t size)
{
    memcpy(quic_append(&self->session->quic, stream, size), bytes, size);
    webtransport_endpoint_wake(self->session);
}
