#include "server/net/connections.h"

#include "common/base/prefetch.h"
#include "server/net/connection.h"
#include "server/net/greeting.h"

#include <stdlib.h>

enum {
    KEEPALIVE_US = 400000, /* well within the silence that makes a client dial again */
    QUIET_US = 400000,
    RATE_WINDOW_US = 1000000,
    PACKET_BOOKKEEPING_BYTES = 192, /* about what ENet allocates to queue a packet */
};

static int take_shortcut(ENetHost *host, ENetEvent *event);

bool connections_init(connections *self, const net_config *config, ENetHost *host, error *problem)
{
    *self = (connections){ .config = *config, .host = host };
    self->slots = calloc(host->peerCount, sizeof *self->slots);
    self->express = express_create(host->socket);
    if (!self->slots || !self->express)
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < host->peerCount; i++) {
        self->slots[i] = (connection){ .peer = &host->peers[i], .id = i };
        host->peers[i].data = self;
    }
    host->intercept = take_shortcut;
    return gate_init(&self->gate, config, problem);
}

void connections_free(connections *self)
{
    free(self->slots);
    free(self->express);
    gate_free(&self->gate);
    control_writer_free(&self->writer);
}

void connections_dismiss(connections *self, const void *owner, const error *reason)
{
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (self->slots[i].stage == ADMITTED && self->slots[i].owner == owner)
            connection_part(self, &self->slots[i], reason);
}

void connections_close_all(connections *self, const char *reason)
{
    self->closed = true;
    error_set(&self->closed_reason, "%s", reason);
    self->closed_reason.cause = TW_CAUSE_UNAVAILABLE;
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (is_pending(self->slots[i].stage) || self->slots[i].stage == ADMITTED)
            connection_part(self, &self->slots[i], &self->closed_reason);
}

/* Receiving. */

/* A window outlasts its second when the server was held up, and what piled up is no flood. */
static bool exceeds_rate(const connections *self, const connection *client, uint64_t count,
                         uint64_t per_second)
{
    return count > per_second &&
           count * RATE_WINDOW_US > per_second * (self->now_us - client->window_start_us);
}

/* Anyone on the path can make one, so it is not held against an admitted client. */
static bool take_forgery(connections *self, connection *client, const message *item, error *fault)
{
    if (item->kind == MESSAGE_UNRELIABLE)
        return true;
    if (client->stage == GREETING)
        return gate_blame_wrong_key(client->newcomer, fault);
    connection_cut(self, client, MESSAGE_LOST, "was lost: a reliable message failed its check");
    return true;
}

static bool pass_on(connections *self, connection *client, const message *item)
{
    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    return self->config.deliver(client->owner, item) || item->kind == MESSAGE_UNRELIABLE;
}

static bool take_sealed(connections *self, connection *client, message *item, error *fault)
{
    if (!cipher_decrypt(&client->keys, item, self->plain))
        return take_forgery(self, client, item, fault);
    client->proven = true;

    if (item->kind == MESSAGE_UNRELIABLE && !item->size) {
        connection_cut(self, client, MESSAGE_CLOSE, "left");
        return true;
    }
    if (client->stage == GREETING)
        return item->kind == MESSAGE_UNRELIABLE || greeting_take_hello(self, client, item, fault);
    return pass_on(self, client, item) ||
           error_fail(fault, "the session cannot keep up with its messages");
}

static bool receive(connections *self, connection *client, const ENetEvent *event, error *fault)
{
    message item = { .connection = client->id, .time_us = self->now_us };
    if (!carrier_read(event, &item))
        return error_fail(fault, "a packet came on the wrong channel");
    size_t overhead = client->stage == OFFERING ? 0 : cipher_overhead(item.kind);
    if (item.size > WIRE_MAX_FROM_CLIENT + overhead)
        return error_fail(fault, "a message of %zu bytes is over the limit of %d",
                          item.size - overhead, WIRE_MAX_FROM_CLIENT);
    if (exceeds_rate(self, client, ++client->window_messages, NET_MAX_MESSAGES_PER_SECOND))
        return error_fail(fault, "more than %d messages came in a second",
                          NET_MAX_MESSAGES_PER_SECOND);
    return client->stage == OFFERING ? greeting_take_offer(self, client, &item, fault)
                                     : take_sealed(self, client, &item, fault);
}

/* Nearly every datagram is one player's report, which is taken here as ENet reads it. Whatever
 * could end the connection, as a quit or a flood does, is left to ENet, so that it comes in its
 * turn. */
static int take_shortcut(ENetHost *host, ENetEvent *event)
{
    (void)event;
    message item;
    ENetPeer *peer = express_read(host, &item);
    if (!peer || item.size <= cipher_overhead(item.kind))
        return false;
    connections *self = peer->data;
    connection *client = &self->slots[peer - host->peers];
    if (client->stage != ADMITTED || client->window_messages >= NET_MAX_MESSAGES_PER_SECOND)
        return false;

    client->window_messages++;
    peer->incomingDataTotal += (uint32_t)host->receivedDataLength;
    item.connection = client->id;
    item.time_us = self->now_us;
    if (cipher_decrypt(&client->keys, &item, self->plain))
        pass_on(self, client, &item);
    return true;
}

void connections_handle(void *context, const ENetEvent *event)
{
    connections *self = context;
    connection *client = &self->slots[event->peer->incomingPeerID];
    error fault;
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        greeting_begin(self, client);
    else if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        connection_cut(self, client, MESSAGE_LOST, "was lost: it hung up without quitting");
    else if (client->stage != PARTING && !receive(self, client, event, &fault))
        connection_part(self, client, &fault);
}

/* Sending. */

static void uncount_packet(ENetPacket *packet)
{
    connection *client = packet->userData;
    client->queued_bytes -= packet->dataLength + PACKET_BOOKKEEPING_BYTES;
}

static bool send_reliably(connections *self, connection *client, const message *item, error *fault)
{
    size_t queued_bytes =
        client->queued_bytes + item->size + CIPHER_TAG_BYTES + PACKET_BOOKKEEPING_BYTES;
    if (queued_bytes > NET_MAX_QUEUED_BYTES)
        return error_fail(fault, "the client is more than %d MiB behind",
                          NET_MAX_QUEUED_BYTES >> 20);

    /* ENet has one size limit for both directions. */
    self->host->maximumPacketSize = WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES;
    ENetPacket *packet = connection_transmit(self, client, item);
    self->host->maximumPacketSize = CONNECTION_MAX_REASSEMBLY;
    if (!packet)
        return error_fail(fault, "the server could not send a message of %zu bytes", item->size);

    packet->userData = client;
    packet->freeCallback = uncount_packet;
    client->queued_bytes = queued_bytes;
    return true;
}

/* While ENet has reliable packets for the client, this one goes with them: it may then share their
 * datagram, and does not overtake them. */
static void send_unreliably(connections *self, connection *client, const message *item)
{
    client->spoken_us = self->now_us;
    if (client->queued_bytes)
        connection_transmit(self, client, item);
    else
        express_add(self->express, client->peer, &client->keys, item);
}

static void send_letter(connections *self, const message *item)
{
    if (CONNECTION_SLOT(item->connection) >= self->host->peerCount)
        return;
    connection *client = &self->slots[CONNECTION_SLOT(item->connection)];
    if (client->stage != ADMITTED || client->id != item->connection)
        return;

    error fault;
    if (item->kind == MESSAGE_UNRELIABLE)
        send_unreliably(self, client, item);
    else if (item->kind == MESSAGE_CLOSE)
        connection_part(self, client, message_reason(item, &fault));
    else if (item->kind == MESSAGE_LOST)
        connection_suspend(self, client, message_reason(item, &fault));
    else if (!send_reliably(self, client, item, &fault))
        connection_part(self, client, &fault);
}

/* A tick has pushed the connections out of the cache, so each is fetched a letter ahead. */
static void fetch_next_recipient(const connections *self, const message_batch *outbox,
                                 size_t *cursor)
{
    message item;
    if (!message_batch_next(outbox, cursor, &item) ||
        CONNECTION_SLOT(item.connection) >= self->host->peerCount)
        return;
    prefetch(&self->slots[CONNECTION_SLOT(item.connection)], sizeof(connection));
    prefetch(&self->host->peers[CONNECTION_SLOT(item.connection)],
             offsetof(ENetPeer, unsequencedWindow));
}

void connections_send(connections *self, const message_batch *outbox)
{
    size_t ahead = 0;
    fetch_next_recipient(self, outbox, &ahead);
    message item;
    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &item);) {
        fetch_next_recipient(self, outbox, &ahead);
        send_letter(self, &item);
    }
    express_flush(self->express);
}

/* Deadlines and rates. */

/* ENet raises no event for a connect that is never completed, and holds its peer for 30 s. */
static void sweep_unconnected(connections *self, connection *client)
{
    if (client->peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
        client->stage = VACANT;
        return;
    }
    bool is_new = client->stage == VACANT || client->attempt != client->peer->connectID;
    if (is_new) {
        client->stage = HALF_OPEN;
        client->ip = client->peer->address.host;
        client->attempt = client->peer->connectID;
        client->deadline_us = after_ms(self, self->config.handshake_timeout_ms);
    }
    if (is_new ? greeting_is_hoarding(self, client) : self->now_us >= client->deadline_us) {
        enet_peer_reset(client->peer);
        client->stage = VACANT;
    }
}

static bool is_within_limits(connections *self, connection *client, error *fault)
{
    ENetPeer *peer = client->peer;
    if (exceeds_rate(self, client, peer->incomingDataTotal, NET_MAX_BYTES_PER_SECOND))
        return error_fail(fault, "more than %d KiB came in a second",
                          NET_MAX_BYTES_PER_SECOND / 1024);
    if (self->now_us - client->window_start_us >= RATE_WINDOW_US) {
        client->window_start_us = self->now_us;
        client->window_messages = 0;
        peer->incomingDataTotal = 0;
    }
    return client->stage == ADMITTED || self->now_us < client->deadline_us ||
           error_fail(fault, "no hello came in %g s", self->config.handshake_timeout_ms / 1e3);
}

static void sweep_admitted(connections *self, connection *client)
{
    /* Only a client with nothing to say needs ENet's pings to show that it is there. */
    bool quiet = client->deadline_us + QUIET_US < after_ms(self, self->config.idle_timeout_ms);
    enet_peer_ping_interval(client->peer, quiet ? QUIET_US / 1000 : CARRIER_PING_INTERVAL_MS);
    if (client->acknowledged_at != client->peer->lastReceiveTime)
        client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    client->acknowledged_at = client->peer->lastReceiveTime;

    if (self->now_us >= client->deadline_us)
        connection_suspend(self, client,
                           &(error){ "the client was silent for too long", TW_CAUSE_UNREACHABLE });
    else if (self->now_us - client->spoken_us >= KEEPALIVE_US)
        connection_transmit(self, client, &(message){ .kind = MESSAGE_UNRELIABLE });
}

/* ENet begins to disconnect once the goodbye is acknowledged. The reset is silent: if a slow client
 * read a disconnect along with its goodbye, ENet would throw the goodbye away. */
static void sweep_parting(connections *self, connection *client)
{
    if (self->now_us < client->deadline_us && client->peer->state != ENET_PEER_STATE_DISCONNECTING)
        return;
    enet_peer_reset(client->peer);
    connection_enter(self, client, VACANT);
}

void connections_sweep(connections *self)
{
    for (size_t i = 0; i < self->host->peerCount; i++) {
        connection *client = &self->slots[i];
        error fault;
        if (client->stage < OFFERING)
            sweep_unconnected(self, client);
        else if (client->stage == PARTING)
            sweep_parting(self, client);
        else if (!is_within_limits(self, client, &fault))
            connection_part(self, client, &fault);
        else if (client->stage == ADMITTED)
            sweep_admitted(self, client);
    }
}
