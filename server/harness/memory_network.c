#include "server/harness/memory_network.h"

#include "protocol/wire/wire.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <unistd.h>

typedef struct connection_end {
    transport_peer peer;
    memory_network *network;
    struct connection_end *other;
    message_batch inbox;
    bool is_closed; /* its user has let go of it */
    bool is_broken; /* it will read a close after its inbox */
} connection_end;

typedef struct memory_connection {
    connection_end client, server;
    bool is_accepted;
} memory_connection;

struct memory_network {
    transport server;
    ARRAY(memory_connection *) connections;
    int arrivals;   /* an eventfd, which tells the server's loop to poll */
    uint32_t peers; /* of the server */
};

/* What both ends share. */

static void wake(const connection_end *end)
{
    if (end->peer.via == &end->network->server)
        eventfd_write(end->network->arrivals, 1);
}

static bool send_message(transport_peer *peer, const message *item)
{
    connection_end *to = ((connection_end *)peer)->other;
    if (to->is_closed || to->is_broken)
        return true;
    wake(to);
    return message_batch_add(&to->inbox, item);
}

static void break_end(connection_end *end)
{
    end->is_broken = true;
    wake(end);
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    connection_end *end = (connection_end *)peer;
    end->network->peers -= peer->via == &end->network->server;
    end->is_closed = true;
    if (mode != TRANSPORT_FORGET)
        break_end(end->other);
}

static void read_end(connection_end *end)
{
    const transport_listener *listener = &end->peer.via->listener;
    message item;
    for (size_t cursor = 0; !end->is_closed && message_batch_next(&end->inbox, &cursor, &item);) {
        end->peer.received_bytes += item.size;
        if (item.kind == MESSAGE_OPEN)
            listener->opened(listener->context, &end->peer);
        else
            listener->received(listener->context, &end->peer,
                               &(message){ item.kind, .data = item.data, item.size });
    }
    message_batch_clear(&end->inbox);
    if (end->is_broken && !end->is_closed) {
        close_peer(&end->peer, TRANSPORT_FORGET);
        listener->closed(listener->context, &end->peer);
    }
}

static void do_nothing(transport *self)
{
    (void)self;
}

static void cut(memory_connection *connection)
{
    if (!connection->is_accepted)
        return;
    break_end(&connection->client);
    break_end(&connection->server);
}

static void free_connection(memory_connection *connection)
{
    message_batch_free(&connection->client.inbox);
    message_batch_free(&connection->server.inbox);
    free(connection);
}

/* A client's end. */

static connection_end new_end(memory_network *network, transport *via, connection_end *other)
{
    transport_peer peer = { via, .address = NET_ADDRESS_V4(127, 0, 0, 1),
                            .max_unreliable = WIRE_MAX_ENCRYPTED_PACKET };
    return (connection_end){ peer, network, .other = other };
}

static transport_peer *connect_client(transport *base)
{
    memory_network *network = ((memory_client *)base)->network;
    memory_connection *added = malloc(sizeof *added);
    if (!added || !array_push(&network->connections, added)) {
        free(added);
        return NULL;
    }
    *added = (memory_connection){ new_end(network, base, &added->server),
                                  .server = new_end(network, &network->server, &added->client) };
    wake(&added->server);
    return &added->client.peer;
}

/* The client's open connections, from `*index` on. */
static memory_connection *next_of(const memory_client *self, uint32_t *index)
{
    while (*index < self->network->connections.count) {
        memory_connection *each = self->network->connections.items[(*index)++];
        if (!each->client.is_closed && each->client.peer.via == &self->base)
            return each;
    }
    return NULL;
}

static bool poll_client(transport *base)
{
    uint32_t index = 0;
    for (memory_connection *each; (each = next_of((memory_client *)base, &index));) {
        each->server.peer.last_ack++;
        read_end(&each->client);
    }
    return false;
}

static void destroy_client(transport *base)
{
    memory_client *self = (memory_client *)base;
    uint32_t index = 0;
    for (memory_connection *each; (each = next_of(self, &index));)
        close_peer(&each->client.peer, TRANSPORT_ABORT);
    self->on_destroy(self);
}

void memory_client_init(memory_client *self, memory_network *network,
                        void (*on_destroy)(memory_client *self))
{
    static const transport_ops ops = { connect_client, send_message, close_peer,
                                       do_nothing,     poll_client,  destroy_client };
    *self = (memory_client){ { .ops = &ops }, network, .on_destroy = on_destroy };
}

void memory_client_set_offline(memory_client *self, bool is_offline)
{
    self->is_offline = is_offline;
    uint32_t index = 0;
    for (memory_connection *each; is_offline && (each = next_of(self, &index));)
        cut(each);
    eventfd_write(self->network->arrivals, 1);
}

/* The server's end. */

static void accept_connection(memory_network *self, memory_connection *connection)
{
    const memory_client *client = (memory_client *)connection->client.peer.via;
    if (connection->client.is_closed || client->is_offline ||
        !send_message(&connection->server.peer, &(message){ .kind = MESSAGE_OPEN }))
        return;
    connection->is_accepted = true;
    self->peers++;
    self->server.listener.opened(self->server.listener.context, &connection->server.peer);
}

static bool poll_server(transport *base)
{
    memory_network *self = (memory_network *)base;
    eventfd_read(self->arrivals, &(eventfd_t){ 0 });
    uint32_t kept = 0;
    for (uint32_t i = 0; i < self->connections.count; i++) {
        memory_connection *each = self->connections.items[i];
        if (!each->is_accepted)
            accept_connection(self, each);
        if (each->is_accepted)
            read_end(&each->server);
        if (each->client.is_closed && (each->server.is_closed || !each->is_accepted))
            free_connection(each);
        else
            self->connections.items[kept++] = each;
    }
    self->connections.count = kept;
    return false;
}

static void sweep(transport *base, uint64_t now_us)
{
    (void)base, (void)now_us;
}

static transport_status server_status(const transport *base)
{
    return (transport_status){ .peers = ((const memory_network *)base)->peers };
}

/* The net destroys its transport only when it has no peer. */
server_transport memory_network_listen(memory_network *self)
{
    static const transport_ops ops = { NULL,       send_message, close_peer,
                                       do_nothing, poll_server,  do_nothing };
    static const server_transport_ops server_ops = { sweep, do_nothing, server_status };
    self->server = (transport){ .ops = &ops };
    eventfd_write(self->arrivals, 1);
    return (server_transport){ &self->server, &server_ops, self->arrivals };
}

/* The network. */

memory_network *memory_network_create(error *problem)
{
    memory_network *self = allocate_or_fail(sizeof *self, problem);
    if (!self)
        return NULL;
    self->arrivals = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (self->arrivals >= 0)
        return self;
    error_set(problem, "cannot make an eventfd: %s", strerror(errno));
    free(self);
    return NULL;
}

void memory_network_cut(memory_network *self)
{
    for (uint32_t i = 0; i < self->connections.count; i++)
        cut(self->connections.items[i]);
}

void memory_network_destroy(memory_network *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->connections.count; i++)
        free_connection(self->connections.items[i]);
    array_free(&self->connections);
    close(self->arrivals);
    free(self);
}
