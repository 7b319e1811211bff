/* The transport of a client in a browser or in Node.js. JavaScript owns the sockets, and knows each
 * connection by a number. */
#include "client_lib/bindings/js/wasm/exports.h"
#include "client_lib/connection/poll.h"
#include "client_lib/core/client.h"
#include "protocol/wire/wire.h"

/* Imported from src/core.js. */
void js_connect(uint32_t connection);
void js_send(uint32_t connection, bool reliable, const void *data, size_t size);
void js_close(uint32_t connection, bool abort);
bool js_redirect(const char *url);

typedef struct js_peer {
    transport_peer base;
    uint32_t connection; /* zero while the peer is unused */
} js_peer;

typedef struct js_transport {
    transport base;
    js_peer peers[2]; /* a client's active connection, and its pending one */
    uint32_t last_connection;
    message_batch arrived;
} js_transport;

static js_peer *find_peer(js_transport *self, uint32_t connection)
{
    for (size_t i = 0; i < COUNT_OF(self->peers); i++)
        if (self->peers[i].connection == connection)
            return &self->peers[i];
    return NULL;
}

static transport_peer *connect_to_server(transport *base)
{
    js_transport *self = (js_transport *)base;
    js_peer *peer = find_peer(self, 0);
    if (!peer)
        return NULL;
    *peer = (js_peer){ { .via = base, .max_unreliable = WIRE_MAX_ENCRYPTED_PACKET },
                       ++self->last_connection };
    js_connect(peer->connection);
    return &peer->base;
}

static bool send_message(transport_peer *peer, const message *item)
{
    js_send(((js_peer *)peer)->connection, item->kind == MESSAGE_RELIABLE, item->data, item->size);
    return true;
}

static void close_peer(transport_peer *base, transport_close_mode mode)
{
    js_peer *peer = (js_peer *)base;
    js_close(peer->connection, mode == TRANSPORT_ABORT);
    peer->connection = 0;
}

/* A browser sends at once. */
static void flush(transport *base)
{
    (void)base;
}

static void report(const transport_listener *listener, js_peer *peer, const message *item)
{
    if (item->kind == MESSAGE_OPEN) {
        listener->opened(listener->context, &peer->base);
    } else if (item->kind == MESSAGE_CLOSE) {
        peer->connection = 0;
        listener->closed(listener->context, &peer->base);
    } else {
        listener->received(listener->context, &peer->base, item);
    }
}

static bool poll_arrivals(transport *base)
{
    js_transport *self = (js_transport *)base;
    message item;
    for (size_t cursor = 0; message_batch_next(&self->arrived, &cursor, &item);) {
        js_peer *peer = find_peer(self, item.connection);
        if (peer)
            report(&base->listener, peer, &item);
    }
    message_batch_clear(&self->arrived);
    return false;
}

static void destroy(transport *base)
{
    message_batch_free(&((js_transport *)base)->arrived);
    free(base);
}

static bool follow_redirect(transport *base, const char *address, error *problem)
{
    (void)base;
    return js_redirect(address) || error_fail(problem, "its address is no URL");
}

static const transport_ops ops = { connect_to_server, send_message, close_peer, flush,
                                   poll_arrivals,     destroy };

static bool open_transport(void *context, const connection_options *options, transport **opened,
                           error *problem)
{
    (void)context;
    (void)options;
    js_transport *self = calloc(1, sizeof *self);
    if (!self)
        return error_fail(problem, "out of memory");
    self->base = (transport){ &ops, .redirect = follow_redirect };
    *opened = &self->base;
    return true;
}

tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size)
{
    return client_connect(options, size, open_transport, NULL);
}

void js_deliver(tw_client *client, uint32_t connection, uint32_t kind, const void *data,
                size_t size)
{
    js_transport *self = (js_transport *)client_transport(client);
    const message item = { kind, connection, .data = data, .size = size };
    if (!message_batch_add(&self->arrived, &item))
        client_close(client, ERROR_OUT_OF_MEMORY);
}
