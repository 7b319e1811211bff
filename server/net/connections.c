#include "server/net/connections.h"

#include "protocol/wire/handshake.h"
#include "protocol/wire/wire.h"
#include "server/cli/log.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum {
    PARTING_TIMEOUT_US = 2000000,
    KEEPALIVE_US = 400000, /* well within the silence that makes a client dial again */
    QUIET_US = 400000,
    RATE_WINDOW_US = 1000000,
    PACKET_BOOKKEEPING_BYTES = 192, /* about what ENet allocates to queue a packet */
};

typedef enum stage {
    VACANT,
    HALF_OPEN, /* ENet has answered a connect, and heard no more */
    OFFERING,  /* connected, and owes us an offer */
    GREETING,  /* has our answer, and owes us a hello */
    ADMITTED,
    PARTING, /* its goodbye is on the way */
} stage;

struct connection {
    ENetPeer *peer;
    stage stage;
    uint32_t id;
    void *owner;
    uint64_t deadline_us; /* for leaving its stage or, once admitted, for its next sign of life */
    uint64_t spoken_us;   /* when it was last sent something */
    uint64_t window_start_us;
    uint32_t window_messages;
    bool proven; /* it holds the keys, so all that it is sent is sealed */
    seal keys;

    visitor *newcomer; /* while greeting */
    uint64_t login;
    uint32_t ip;              /* in network order */
    uint32_t attempt;         /* ENet's connectID, which tells one half-open peer from the next */
    uint32_t acknowledged_at; /* ENet's lastReceiveTime at the last sweep */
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

bool connections_init(connections *self, const net_config *config, ENetHost *host, error *problem)
{
    *self = (connections){ .config = *config, .host = host };
    self->slots = calloc(host->peerCount, sizeof *self->slots);
    self->express = express_create(host->socket);
    if (!self->slots || !self->express)
        return error_fail(problem, "out of memory");
    for (uint32_t i = 0; i < host->peerCount; i++)
        self->slots[i] = (connection){ .peer = &host->peers[i], .id = i };
    return gate_init(&self->gate, config, problem);
}

void connections_free(connections *self)
{
    free(self->slots);
    free(self->express);
    gate_free(&self->gate);
    message_writer_free(&self->writer);
}

static uint64_t after_ms(const connections *self, uint32_t delay_ms)
{
    return self->now_us + (uint64_t)delay_ms * 1000;
}

static bool is_pending(stage now)
{
    return now == OFFERING || now == GREETING;
}

/* Keeps the counts, and frees what only the stage before needed. */
static void enter(connections *self, connection *client, stage next)
{
    stage last = client->stage;
    self->open += (uint32_t)((next >= OFFERING) - (last >= OFFERING));
    self->pending += (uint32_t)(is_pending(next) - is_pending(last));
    self->admitted += (uint32_t)((next == ADMITTED) - (last == ADMITTED));
    client->stage = next;

    if (next != GREETING && client->newcomer) {
        sodium_memzero(client->newcomer, sizeof *client->newcomer);
        free(client->newcomer);
        client->newcomer = NULL;
    }
    if (next == VACANT)
        sodium_memzero(&client->keys, sizeof client->keys);
}

static ENetPacket *transmit(connections *self, connection *client, const letter *item)
{
    self->unsent = true;
    client->spoken_us = self->now_us;
    return carrier_send(client->peer, client->proven ? &client->keys : NULL, item);
}

static bool transmit_written(connections *self, connection *client)
{
    letter item = handshake_letter(&self->writer);
    return !self->writer.out_of_memory && transmit(self, client, &item);
}

/* Ending. */

static void tell_owner(connections *self, const connection *client, letter_kind last)
{
    if (client->stage == ADMITTED)
        self->config.deliver(client->owner, &(letter){ last, client->id, .time_us = self->now_us });
}

/* Ends it at once and without a goodbye, which leaves the client free to resume. */
static void cut(connections *self, connection *client, letter_kind last, const char *news)
{
    if (client->stage == ADMITTED)
        log_info("%s %s", address_of(client).text, news);
    tell_owner(self, client, last);
    if (last == LETTER_CLOSE)
        enet_peer_reset(client->peer); /* nobody is left to tell, and telling walks every peer */
    else
        enet_peer_disconnect_now(client->peer, 0);
    enter(self, client, VACANT);
}

static void part_with_written(connections *self, connection *client, const error *reason)
{
    log_write(self->closed ? LOG_DEBUG : LOG_INFO, "%s %s: %s", address_of(client).text,
              client->stage == ADMITTED ? "dropped" : "refused", reason->text);
    tell_owner(self, client, LETTER_LOST);
    enter(self, client, PARTING);
    client->deadline_us = self->now_us + PARTING_TIMEOUT_US;

    transmit_written(self, client);
    /* A plain disconnect would drop the goodbye. A peer that is leaving by itself needs neither. */
    if (client->peer->state == ENET_PEER_STATE_CONNECTED)
        enet_peer_disconnect_later(client->peer, 0);
}

static void part(connections *self, connection *client, const error *reason)
{
    goodbye_write(&self->writer, reason);
    part_with_written(self, client, reason);
}

/* Unlike part, this leaves the client free to resume. */
static void suspend(connections *self, connection *client, const error *reason)
{
    retry_write(&self->writer, reason);
    part_with_written(self, client, reason);
}

void connections_dismiss(connections *self, const void *owner, const error *reason)
{
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (self->slots[i].stage == ADMITTED && self->slots[i].owner == owner)
            part(self, &self->slots[i], reason);
}

void connections_close_all(connections *self, const char *reason)
{
    self->closed = true;
    error_set(&self->closed_reason, "%s", reason);
    self->closed_reason.cause = TW_CAUSE_UNAVAILABLE;
    for (size_t i = 0; i < self->host->peerCount; i++)
        if (is_pending(self->slots[i].stage) || self->slots[i].stage == ADMITTED)
            part(self, &self->slots[i], &self->closed_reason);
}

/* Beginning. */

/* Whether more than `shares` times the limit share the client's address, among those in the stages
 * from `first` to `last`. */
static bool is_crowded(const connections *self, const connection *client, uint32_t shares,
                       stage first, stage last)
{
    if (!self->config.max_per_address || client->ip == htonl(INADDR_LOOPBACK))
        return false;
    uint64_t count = 0;
    for (size_t i = 0; i < self->host->peerCount; i++) {
        const connection *other = &self->slots[i];
        count += other->ip == client->ip && other->stage >= first && other->stage <= last;
    }
    return count > (uint64_t)shares * self->config.max_per_address;
}

/* Refusing takes a peer too, so an address far past its limit is not told why. */
static bool is_hoarding_peers(const connections *self, const connection *client)
{
    return is_crowded(self, client, 2, HALF_OPEN, PARTING);
}

static bool has_room(const connections *self, const connection *client, error *refusal)
{
    if (is_crowded(self, client, 1, OFFERING, ADMITTED))
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "this address has too many connections (the limit is %u)",
                             self->config.max_per_address);
    if (self->config.max_pending && self->pending > self->config.max_pending)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the server is busy with other handshakes (its limit is %u)",
                             self->config.max_pending);
    return true;
}

static void begin(connections *self, connection *client)
{
    tell_owner(self, client, LETTER_LOST);
    enter(self, client, VACANT);
    *client = (connection){ .peer = client->peer,
                            .id = client->id + CONNECTION_SLOT(UINT32_MAX) + 1,
                            .ip = client->peer->address.host,
                            .deadline_us = after_ms(self, self->config.handshake_timeout_ms),
                            .window_start_us = self->now_us };
    enter(self, client, OFFERING);
    carrier_tune(client->peer);
    carrier_outwait(client->peer, self->config.idle_timeout_ms);

    error refusal;
    if (self->closed) {
        part(self, client, &self->closed_reason);
    } else if (is_hoarding_peers(self, client)) {
        cut(self, client, LETTER_LOST, "");
    } else if (!has_room(self, client, &refusal)) {
        suspend(self, client, &refusal);
    }
}

/* The handshake. */

static bool answer(connections *self, connection *client, const letter *offer, error *refusal)
{
    if (client->peer->channelCount < WIRE_CHANNELS)
        return error_fail(refusal, "a connection needs %d channels", WIRE_CHANNELS);
    enter(self, client, GREETING);
    client->newcomer = malloc(sizeof *client->newcomer);
    if (client->newcomer && !gate_answer(&self->gate, offer, time(NULL), client->newcomer,
                                         &client->keys, &self->writer, refusal))
        return false;
    return (client->newcomer && transmit_written(self, client)) ||
           error_fail(refusal, "the server is out of memory");
}

/* A client may resume before we have noticed that its last connection is dead. */
static connection *find_predecessor(const connections *self, const join_request *join)
{
    for (size_t i = 0; join->resuming && i < self->host->peerCount; i++)
        if (self->slots[i].stage == ADMITTED && self->slots[i].login == join->login)
            return &self->slots[i];
    return NULL;
}

static bool admit(connections *self, connection *client, const net_applicant *applicant,
                  error *refusal)
{
    connection *predecessor = find_predecessor(self, &applicant->join);
    /* One whose seat is held must not lose it to a newcomer, so may use a spare peer. */
    if (!applicant->join.resuming && self->admitted >= self->config.max_clients)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "the server is full (its limit is %u)",
                             self->config.max_clients);
    client->owner = self->config.admit(self->config.context, applicant, refusal);
    if (!client->owner)
        return false;

    log_info("%s %s as '%s'%s%s, with the id %s", address_of(client).text,
             applicant->join.resuming ? "resumed" : "joined", applicant->join.name,
             *applicant->session ? " in session " : "", applicant->session, applicant->join.id);
    /* Only now, so that the session never sees the seat empty. */
    if (predecessor)
        cut(self, predecessor, LETTER_LOST, "has moved");
    return true;
}

static bool greet(connections *self, connection *client, const letter *greeting, error *refusal)
{
    net_applicant applicant = { .connection = client->id,
                                .time_us = greeting->time_us,
                                .join.max_packet_size = carrier_max_unreliable(client->peer) };
    if (!gate_identify(&self->gate, client->newcomer, greeting, time(NULL), &applicant, refusal))
        return false;
    if (!admit(self, client, &applicant, refusal)) {
        gate_refund(&self->gate, client->newcomer);
        return false;
    }
    gate_write_pass(&self->gate, client->newcomer, &self->writer);
    enter(self, client, ADMITTED);
    client->login = applicant.join.login;
    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    return transmit_written(self, client) || error_fail(refusal, "the server is out of memory");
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
static bool take_forgery(connections *self, connection *client, const letter *item, error *fault)
{
    if (item->kind == LETTER_UNRELIABLE)
        return true;
    if (client->stage == GREETING)
        return gate_blame_wrong_key(client->newcomer, fault);
    cut(self, client, LETTER_LOST, "was lost: a reliable message failed its check");
    return true;
}

static bool take_sealed(connections *self, connection *client, letter *item, error *fault)
{
    if (!seal_open(&client->keys, item, self->plain))
        return take_forgery(self, client, item, fault);
    client->proven = true;

    if (item->kind == LETTER_UNRELIABLE && !item->size) {
        cut(self, client, LETTER_CLOSE, "left");
        return true;
    }
    if (client->stage == GREETING)
        return item->kind == LETTER_UNRELIABLE || greet(self, client, item, fault);
    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    return self->config.deliver(client->owner, item) ||
           error_fail(fault, "the session cannot keep up with its messages");
}

static bool receive(connections *self, connection *client, const ENetEvent *event, error *fault)
{
    letter item = { .connection = client->id, .time_us = self->now_us };
    if (!carrier_read(event, &item))
        return error_fail(fault, "a packet came on the wrong channel");
    size_t overhead = client->stage == OFFERING ? 0 : seal_overhead(item.kind);
    if (item.size > WIRE_MAX_FROM_CLIENT + overhead)
        return error_fail(fault, "a message of %zu bytes is over the limit of %d",
                          item.size - overhead, WIRE_MAX_FROM_CLIENT);
    if (exceeds_rate(self, client, ++client->window_messages, NET_MAX_MESSAGES_PER_SECOND))
        return error_fail(fault, "more than %d messages came in a second",
                          NET_MAX_MESSAGES_PER_SECOND);
    return client->stage == OFFERING ? answer(self, client, &item, fault)
                                     : take_sealed(self, client, &item, fault);
}

void connections_handle(void *context, const ENetEvent *event)
{
    connections *self = context;
    connection *client = &self->slots[event->peer->incomingPeerID];
    error fault;
    if (event->type == ENET_EVENT_TYPE_CONNECT)
        begin(self, client);
    else if (event->type == ENET_EVENT_TYPE_DISCONNECT)
        cut(self, client, LETTER_LOST, "was lost: it hung up without quitting");
    else if (client->stage != PARTING && !receive(self, client, event, &fault))
        part(self, client, &fault);
}

/* Sending. */

static void uncount_packet(ENetPacket *packet)
{
    connection *client = packet->userData;
    client->queued_bytes -= packet->dataLength + PACKET_BOOKKEEPING_BYTES;
}

static bool send_reliably(connections *self, connection *client, const letter *item, error *fault)
{
    size_t queued_bytes =
        client->queued_bytes + item->size + SEAL_TAG_BYTES + PACKET_BOOKKEEPING_BYTES;
    if (queued_bytes > NET_MAX_QUEUED_BYTES)
        return error_fail(fault, "the client is more than %d MiB behind",
                          NET_MAX_QUEUED_BYTES >> 20);

    /* ENet has one size limit for both directions. */
    self->host->maximumPacketSize = WIRE_MAX_FROM_SERVER + SEAL_TAG_BYTES;
    ENetPacket *packet = transmit(self, client, item);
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
static void send_unreliably(connections *self, connection *client, const letter *item)
{
    client->spoken_us = self->now_us;
    if (client->queued_bytes)
        transmit(self, client, item);
    else
        express_add(self->express, client->peer, &client->keys, item);
}

void connections_send(connections *self, const letter *item)
{
    if (CONNECTION_SLOT(item->connection) >= self->host->peerCount)
        return;
    connection *client = &self->slots[CONNECTION_SLOT(item->connection)];
    if (client->stage != ADMITTED || client->id != item->connection)
        return;

    error fault;
    if (item->kind == LETTER_UNRELIABLE)
        send_unreliably(self, client, item);
    else if (item->kind == LETTER_CLOSE)
        part(self, client, letter_reason(item, &fault));
    else if (item->kind == LETTER_LOST)
        suspend(self, client, letter_reason(item, &fault));
    else if (!send_reliably(self, client, item, &fault))
        part(self, client, &fault);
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
    if (is_new ? is_hoarding_peers(self, client) : self->now_us >= client->deadline_us) {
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
        suspend(self, client,
                &(error){ "the client was silent for too long", TW_CAUSE_UNREACHABLE });
    else if (self->now_us - client->spoken_us >= KEEPALIVE_US)
        transmit(self, client, &(letter){ .kind = LETTER_UNRELIABLE });
}

/* ENet begins to disconnect once the goodbye is acknowledged. The reset is silent: if a slow client
 * read a disconnect along with its goodbye, ENet would throw the goodbye away. */
static void sweep_parting(connections *self, connection *client)
{
    if (self->now_us < client->deadline_us && client->peer->state != ENET_PEER_STATE_DISCONNECTING)
        return;
    enet_peer_reset(client->peer);
    enter(self, client, VACANT);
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
            part(self, client, &fault);
        else if (client->stage == ADMITTED)
            sweep_admitted(self, client);
    }
}
