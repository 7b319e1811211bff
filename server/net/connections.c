#include "server/net/connections.h"

#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"
#include "server/cli/log.h"

#include <stdio.h>
#include <string.h>

enum {
    PARTING_TIMEOUT_US = 2000000,
    RATE_WINDOW_US = 1000000,
    PACKET_BOOKKEEPING_BYTES = 192, /* about what ENet allocates to queue a packet */
};

typedef enum stage {
    VACANT,
    HALF_OPEN, /* ENet has answered a connect, and heard no more */
    GREETING,  /* connected, and owes us a hello */
    ADMITTED,
    PARTING, /* its goodbye is on the way */
} stage;

struct connection {
    ENetPeer *peer;
    stage stage;
    uint32_t id;
    void *owner;
    uint64_t deadline_us; /* for leaving its stage or, once admitted, for its next sign of life */
    uint32_t attempt;     /* ENet's connectID, which tells one half-open peer from the next */
    uint32_t acknowledged_at; /* ENet's lastReceiveTime at the last sweep */
    uint64_t window_start_us;
    uint32_t window_messages;
    size_t queued_bytes;
};

typedef struct address_text {
    char text[sizeof "255.255.255.255:65535"];
} address_text;

static address_text address_of(const connection *client)
{
    char ip[sizeof "255.255.255.255"] = "?";
    enet_address_get_host_ip(&client->peer->address, ip, sizeof ip);
    address_text shown;
    snprintf(shown.text, sizeof shown.text, "%s:%hu", ip, client->peer->address.port);
    return shown;
}

bool connections_init(connections *self, const net_config *config, ENetHost *host)
{
    *self = (connections){ .config = *config, .host = host };
    self->slots = calloc(host->peerCount, sizeof *self->slots);
    for (uint32_t i = 0; self->slots && i < host->peerCount; i++)
        self->slots[i] = (connection){ .peer = &host->peers[i], .id = i };
    return self->slots;
}

void connections_free(connections *self)
{
    free(self->slots);
    message_writer_free(&self->writer);
}

static uint64_t after_ms(const connections *self, uint32_t delay_ms)
{
    return self->now_us + (uint64_t)delay_ms * 1000;
}

/* Ending. */

static void tell_owner_closed(connections *self, connection *client)
{
    letter last = { .kind = LETTER_CLOSE, .connection = client->id, .time_us = self->now_us };
    self->config.deliver(client->owner, &last);
    self->admitted--;
    client->owner = NULL;
}

/* For a connection whose peer is already reset. */
static void vacate(connections *self, connection *client)
{
    if (client->stage == ADMITTED) {
        log_info("%s left", address_of(client).text);
        tell_owner_closed(self, client);
    }
    self->open -= client->stage >= GREETING;
    client->stage = VACANT;
}

static void part(connections *self, connection *client, const char *reason)
{
    bool admitted = client->stage == ADMITTED;
    log_write(self->closed ? LOG_DEBUG : LOG_INFO, "%s %s: %s", address_of(client).text,
              admitted ? "dropped" : "refused", reason);
    if (admitted)
        tell_owner_closed(self, client);
    self->unsent = true;
    client->stage = PARTING;
    client->deadline_us = self->now_us + PARTING_TIMEOUT_US;

    goodbye_write(&self->writer, reason);
    letter goodbye = { .kind = LETTER_RELIABLE,
                       .data = self->writer.bytes.items,
                       .size = self->writer.bytes.count };
    if (!self->writer.out_of_memory)
        carrier_send(client->peer, &goodbye);
    /* A plain disconnect would drop the goodbye. A peer that is leaving by itself needs neither. */
    if (client->peer->state == ENET_PEER_STATE_CONNECTED)
        enet_peer_disconnect_later(client->peer, 0);
}

void connections_dismiss(connections *self, const void *owner, const char *reason)
{
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (self->slots[i].stage == ADMITTED && self->slots[i].owner == owner)
            part(self, &self->slots[i], reason);
}

void connections_close_all(connections *self, const char *reason)
{
    self->closed = true;
    error_set(&self->closed_reason, "%s", reason);
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (self->slots[i].stage == GREETING || self->slots[i].stage == ADMITTED)
            part(self, &self->slots[i], reason);
}

/* Receiving. */

static void begin(connections *self, connection *client)
{
    vacate(self, client);
    *client = (connection){ .peer = client->peer,
                            .stage = GREETING,
                            .id = client->id + CONNECTION_SLOT(UINT32_MAX) + 1,
                            .deadline_us = after_ms(self, self->config.handshake_timeout_ms),
                            .window_start_us = self->now_us };
    self->open++;
    carrier_tune(client->peer);
    carrier_outwait(client->peer, self->config.idle_timeout_ms);
    if (self->closed)
        part(self, client, self->closed_reason.text);
}

static bool read_applicant(const connection *client, const letter *item, net_applicant *applicant,
                           error *refusal)
{
    hello greeting;
    if (item->kind != LETTER_RELIABLE)
        return error_fail(refusal, "the first message must be a hello, sent reliably");
    if (!hello_read(item->data, item->size, &greeting, refusal))
        return false;
    if (client->peer->channelCount < WIRE_CHANNELS)
        return error_fail(refusal, "a connection needs %d channels", WIRE_CHANNELS);

    *applicant = (net_applicant){ .connection = client->id,
                                  .time_us = item->time_us,
                                  .join.verify = greeting.verify,
                                  .join.max_packet_size = carrier_max_unreliable(client->peer) };
    memcpy(applicant->session, greeting.session, sizeof applicant->session);
    memcpy(applicant->join.name, greeting.name, sizeof applicant->join.name);
    return true;
}

static bool greet(connections *self, connection *client, const letter *item, error *refusal)
{
    net_applicant applicant;
    if (!read_applicant(client, item, &applicant, refusal))
        return false;
    if (self->admitted == self->config.max_clients)
        return error_fail(refusal, "the server is full (its limit is %u)", self->admitted);

    client->owner = self->config.admit(self->config.context, &applicant, refusal);
    if (!client->owner)
        return false;
    client->stage = ADMITTED;
    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    self->admitted++;
    log_info("%s joined as '%s'%s%s", address_of(client).text, applicant.join.name,
             *applicant.session ? " in session " : "", applicant.session);
    return true;
}

static bool receive(connections *self, connection *client, const ENetEvent *event, error *fault)
{
    letter item = { .connection = client->id, .time_us = self->now_us };
    if (!carrier_read(event, &item))
        return error_fail(fault, "a packet came on the wrong channel");
    if (item.size > WIRE_MAX_FROM_CLIENT)
        return error_fail(fault, "a message of %zu bytes is over the limit of %d", item.size,
                          WIRE_MAX_FROM_CLIENT);
    if (++client->window_messages > NET_MAX_MESSAGES_PER_SECOND)
        return error_fail(fault, "more than %d messages came in a second",
                          NET_MAX_MESSAGES_PER_SECOND);
    if (client->stage == GREETING)
        return greet(self, client, &item, fault);

    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    return self->config.deliver(client->owner, &item) ||
           error_fail(fault, "the session cannot keep up with its messages");
}

void connections_handle(void *context, const ENetEvent *event)
{
    connections *self = context;
    connection *client = &self->slots[event->peer->incomingPeerID];
    error fault;
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        begin(self, client);
    else if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        vacate(self, client);
    else if (client->stage != PARTING && !receive(self, client, event, &fault))
        part(self, client, fault.text);
}

/* Sending. */

static void uncount_packet(ENetPacket *packet)
{
    connection *client = packet->userData;
    client->queued_bytes -= packet->dataLength + PACKET_BOOKKEEPING_BYTES;
}

static bool send_reliably(connections *self, connection *client, const letter *item, error *fault)
{
    size_t queued_bytes = client->queued_bytes + item->size + PACKET_BOOKKEEPING_BYTES;
    if (queued_bytes > NET_MAX_QUEUED_BYTES)
        return error_fail(fault, "the client is more than %d MiB behind",
                          NET_MAX_QUEUED_BYTES >> 20);

    /* ENet has one size limit for both directions. */
    self->host->maximumPacketSize = WIRE_MAX_FROM_SERVER;
    ENetPacket *packet = carrier_send(client->peer, item);
    self->host->maximumPacketSize = CONNECTION_MAX_REASSEMBLY;
    if (!packet)
        return error_fail(fault, "the server could not send a message of %zu bytes", item->size);

    packet->userData = client;
    packet->freeCallback = uncount_packet;
    client->queued_bytes = queued_bytes;
    return true;
}

void connections_send(connections *self, const letter *item)
{
    if (CONNECTION_SLOT(item->connection) >= self->host->peerCount)
        return;
    connection *client = &self->slots[CONNECTION_SLOT(item->connection)];
    if (client->stage != ADMITTED || client->id != item->connection)
        return;

    self->unsent = true;
    error fault;
    if (item->kind == LETTER_UNRELIABLE)
        carrier_send(client->peer, item);
    else if (item->kind == LETTER_CLOSE)
        part(self, client, item->size ? item->data : "the session closed the connection");
    else if (!send_reliably(self, client, item, &fault))
        part(self, client, fault.text);
}

/* Deadlines and rates. */

/* ENet raises no event for a connect that is never completed, and holds its peer for 30 s. */
static void sweep_unconnected(connections *self, connection *client)
{
    if (client->peer->state != ENET_PEER_STATE_ACKNOWLEDGING_CONNECT) {
        client->stage = VACANT;
    } else if (client->stage == VACANT || client->attempt != client->peer->connectID) {
        client->stage = HALF_OPEN;
        client->attempt = client->peer->connectID;
        client->deadline_us = after_ms(self, self->config.handshake_timeout_ms);
    } else if (self->now_us >= client->deadline_us) {
        enet_peer_reset(client->peer);
        client->stage = VACANT;
    }
}

static bool is_within_limits(connections *self, connection *client, error *fault)
{
    ENetPeer *peer = client->peer;
    if (peer->incomingDataTotal > NET_MAX_BYTES_PER_SECOND)
        return error_fail(fault, "more than %d KiB came in a second",
                          NET_MAX_BYTES_PER_SECOND / 1024);
    if (self->now_us - client->window_start_us >= RATE_WINDOW_US) {
        client->window_start_us = self->now_us;
        client->window_messages = 0;
        peer->incomingDataTotal = 0;
    }

    /* A client with nothing to say still answers ENet's pings. */
    if (client->stage == ADMITTED && client->acknowledged_at != peer->lastReceiveTime)
        client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    client->acknowledged_at = peer->lastReceiveTime;

    if (self->now_us < client->deadline_us)
        return true;
    if (client->stage == GREETING)
        return error_fail(fault, "no hello came in %g s", self->config.handshake_timeout_ms / 1e3);
    return error_fail(fault, "the client was silent for %g s", self->config.idle_timeout_ms / 1e3);
}

/* The reset is silent. If a slow client read a disconnect along with its goodbye, ENet would throw
 * the goodbye away. */
static void sweep_parting(connections *self, connection *client)
{
    if (self->now_us < client->deadline_us)
        return;
    enet_peer_reset(client->peer);
    vacate(self, client);
}

void connections_sweep(connections *self)
{
    for (size_t i = 0; i < self->host->peerCount; i++) {
        connection *client = &self->slots[i];
        error fault;
        if (client->stage < GREETING)
            sweep_unconnected(self, client);
        else if (client->stage == PARTING)
            sweep_parting(self, client);
        else if (!is_within_limits(self, client, &fault))
            part(self, client, fault.text);
    }
}
