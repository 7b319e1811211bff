#include "server/connection/connections.h"

#include "common/base/little_endian.h"
#include "common/base/prefetch.h"
#include "server/connection/handshake.h"

#include <assert.h>

enum {
    KEEPALIVE_US = 400000, /* well within the silence after which a client reconnects */
    NOTICE_US = 500000,
    QUIET_US = 400000,
    RATE_WINDOW_US = 1000000,
};

connections *connections_create(const connections_config *config, error *problem)
{
    uint32_t count = config->max_clients + CONNECTION_SPARES;
    assert(count <= CONNECTION_MAX_SLOTS);
    connections *self = calloc(1, sizeof *self);
    if (!self || !(self->slots = calloc(count, sizeof *self->slots)) ||
        !(self->unlocked = calloc(count, sizeof *self->unlocked)) ||
        !array_reserve(&self->vacant, count)) {
        error_set(problem, "out of memory");
    } else if (auth_init(&self->logins, config, problem)) {
        self->config = *config;
        self->slot_count = self->counts[CONNECTION_FREE] = count;
        return self;
    }
    connections_destroy(self);
    return NULL;
}

void connections_destroy(connections *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->used; i++)
        connection_set_stage(self, &self->slots[i], CONNECTION_FREE);
    free(self->slots);
    free((void *)self->unlocked);
    array_free(&self->vacant);
    map_free(&self->host_counts);
    map_free(&self->slots_by_login);
    auth_free(&self->logins);
    control_writer_free(&self->writer);
    free(self);
}

void connections_set_time(connections *self, uint64_t now_us, int64_t unix_s)
{
    self->now_us = now_us;
    self->unix_s = unix_s;
}

uint32_t connections_admitted(const connections *self)
{
    return self->counts[CONNECTION_ADMITTED];
}

connection_totals connections_totals(const connections *self, transport_kind via)
{
    return self->totals[via];
}

used_tickets *connections_used_tickets(connections *self)
{
    return &self->logins.used;
}

static void finish_handshake(connections *self, connection *client)
{
    error refusal;
    if (!handshake_finish(self, client, &refusal))
        connection_close(self, client, GOODBYE_FINAL, &refusal);
}

void connections_admit_written(connections *self, uint64_t version)
{
    for (connection *client = self->slots;
         self->counts[CONNECTION_AWAITS_DISK] && client < self->slots + self->used; client++)
        if (client->stage == CONNECTION_AWAITS_DISK && client->pending->tickets_version <= version)
            finish_handshake(self, client);
}

static void close_owned_by(connections *self, const void *owner, goodbye_kind kind,
                           const error *reason)
{
    for (uint32_t i = 0; i < self->used; i++)
        if (self->slots[i].stage == CONNECTION_ADMITTED && self->slots[i].owner == owner)
            connection_close(self, &self->slots[i], kind, reason);
}

void connections_close_owned_by(connections *self, const void *owner, const error *reason)
{
    close_owned_by(self, owner, GOODBYE_FINAL, reason);
}

void connections_recall_owned_by(connections *self, const void *owner, const error *reason)
{
    close_owned_by(self, owner, GOODBYE_RETRY, reason);
}

void connections_set_restarting(connections *self, bool is_restarting)
{
    self->is_restarting = is_restarting;
}

void connections_close_all(connections *self, const char *reason)
{
    self->closed = true;
    error_fail_as(&self->closed_reason, TW_CAUSE_UNAVAILABLE, "%s", reason);
    for (uint32_t i = 0; i < self->used; i++)
        if (self->slots[i].stage != CONNECTION_FREE)
            connection_close(self, &self->slots[i], connections_last_goodbye(self),
                             &self->closed_reason);
}

/* Receiving. */

/* A window lasts more than its second if the server was held up. What piled up is not a flood. */
static bool exceeds_rate(const connections *self, const connection *client, uint64_t count,
                         uint64_t per_second)
{
    return count > per_second &&
           count * RATE_WINDOW_US > per_second * (self->now_us - client->window_start_us);
}

/* Anyone on the path can forge a message, so an admitted client keeps its right to resume. */
static bool handle_forgery(connections *self, connection *client, message_kind kind, error *fault)
{
    if (kind == MESSAGE_UNRELIABLE)
        return true;
    if (client->stage == CONNECTION_AWAITS_HELLO)
        return auth_explain_wrong_key(&client->pending->attempt, fault);
    connection_abort(self, client, MESSAGE_LOST, "was lost: a reliable message failed its check");
    return true;
}

static bool deliver(connections *self, connection *client, message item)
{
    item.connection = client->id;
    item.time_us = self->now_us;
    self->totals[client->via].received_bytes += item.size;
    connection_set_deadline(self, client, self->config.idle_timeout_ms);
    return self->config.deliver(client->owner, &item) || item.kind == MESSAGE_UNRELIABLE;
}

static bool handle_encrypted(connections *self, connection *client, message item, error *fault)
{
    if (!cipher_decrypt(&client->keys, &item, self->plain))
        return handle_forgery(self, client, item.kind, fault);
    client->authenticated = true;

    if (item.kind == MESSAGE_UNRELIABLE && !item.size) {
        connection_abort(self, client, MESSAGE_CLOSE, "left");
        return true;
    }
    if (client->stage == CONNECTION_AWAITS_HELLO)
        return item.kind == MESSAGE_UNRELIABLE ||
               handshake_handle_hello(self, client, &item, fault);
    if (client->stage != CONNECTION_ADMITTED)
        return item.kind == MESSAGE_UNRELIABLE ||
               error_fail(fault, "a message came after the hello and before the welcome");
    return deliver(self, client, item) ||
           error_fail(fault, "the session cannot keep up with its messages");
}

static bool handle_message(connections *self, connection *client, const message *item, error *fault)
{
    bool is_offer = client->stage == CONNECTION_AWAITS_OFFER;
    size_t overhead = is_offer ? 0 : cipher_overhead(item->kind);
    if (item->size > WIRE_MAX_FROM_CLIENT + overhead)
        return error_fail(fault, "a message of %zu bytes is over the limit of %d",
                          item->size - overhead, WIRE_MAX_FROM_CLIENT);
    if (exceeds_rate(self, client, ++client->window_messages, CONNECTION_MAX_MESSAGES_PER_SECOND))
        return error_fail(fault, "more than %d messages came in a second",
                          CONNECTION_MAX_MESSAGES_PER_SECOND);
    return is_offer ? handshake_handle_offer(self, client, item, fault)
                    : handle_encrypted(self, client, *item, fault);
}

static void on_opened(void *context, transport_peer *peer)
{
    assert(!peer->user);
    handshake_begin(context, peer);
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    error fault;
    if (!handle_message(context, peer->user, item, &fault))
        connection_close(context, peer->user, GOODBYE_FINAL, &fault);
}

static void on_closed(void *context, transport_peer *peer)
{
    connection *client = peer->user;
    if (client->stage == CONNECTION_ADMITTED)
        connection_log(context, client, "was lost: it hung up without quitting");
    connection_release(context, client, MESSAGE_LOST);
}

static void on_violated(void *context, transport_peer *peer, const char *reason)
{
    error fault;
    error_set(&fault, "%s", reason);
    connection_close(context, peer->user, GOODBYE_FINAL, &fault);
}

transport_listener connections_listener(connections *self)
{
    return (transport_listener){ self, on_opened, on_received, on_closed, on_violated };
}

/* Sending. */

static connection *find_in_stage(const connections *self, uint32_t id, connection_stage stage)
{
    uint32_t slot = id % CONNECTION_MAX_SLOTS;
    connection *client = slot < self->slot_count ? &self->slots[slot] : NULL;
    return client && client->stage == stage && client->id == id ? client : NULL;
}

static connection *find_admitted(const connections *self, uint32_t id)
{
    return find_in_stage(self, id, CONNECTION_ADMITTED);
}

bool connections_awaits_lookup(const connections *self, uint32_t id)
{
    return find_in_stage(self, id, CONNECTION_AWAITS_LOOKUP);
}

void connections_commit_lookup(connections *self, uint32_t id)
{
    connection *client = find_in_stage(self, id, CONNECTION_AWAITS_LOOKUP);
    if (client)
        client->pending->is_committed = true;
}

void connections_finish_lookup(connections *self, uint32_t id, const lookup_result *result)
{
    connection *client = find_in_stage(self, id, CONNECTION_AWAITS_LOOKUP);
    if (client)
        handshake_finish_lookup(self, client, result);
}

bool connections_move(connections *self, uint32_t id, void *owner)
{
    connection *client = find_admitted(self, id);
    if (client)
        client->owner = owner;
    return client;
}

static bool send_reliable(connections *self, connection *client, const message *item, error *fault)
{
    if (client->peer->queued_bytes + item->size > CONNECTION_MAX_QUEUED_BYTES)
        return error_fail(fault, "the client is more than %d MiB behind",
                          CONNECTION_MAX_QUEUED_BYTES >> 20);
    return connection_send(self, client, item) ||
           error_fail(fault, "the server could not send a message of %zu bytes", item->size);
}

static void set_generation(connections *self, connection *client, uint32_t generation)
{
    connection_lock(self, client);
    client->keys.generation = generation;
    connection_unlock(self, client);
}

void connections_send(connections *self, const message_batch *outbox)
{
    /* A tick has pushed the connections out of the cache. Fetched together, their waits overlap. */
    message item;
    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &item);) {
        const connection *client = find_admitted(self, item.connection);
        prefetch(client, offsetof(connection, keys.in));
        prefetch(client ? client->peer : NULL, sizeof(transport_peer));
    }

    for (size_t cursor = 0; message_batch_next(outbox, &cursor, &item);) {
        connection *client = find_admitted(self, item.connection);
        error reason;
        if (!client)
            continue;
        self->totals[client->via].sent_bytes += item.size;
        if (item.kind == MESSAGE_UNRELIABLE)
            connection_send(self, client, &item);
        else if (item.kind == MESSAGE_GENERATION)
            set_generation(self, client, le_load_32(item.data));
        else if (item.kind != MESSAGE_RELIABLE)
            connection_close(self, client,
                             item.kind == MESSAGE_LOST ? GOODBYE_RETRY : GOODBYE_FINAL,
                             message_reason(&item, &reason));
        else if (!send_reliable(self, client, &item, &reason))
            connection_close(self, client, GOODBYE_FINAL, &reason);
    }
}

/* Deadlines and rates. */

static bool is_within_limits(connections *self, connection *client, error *fault)
{
    uint64_t received_bytes = client->peer->received_bytes;
    if (exceeds_rate(self, client, received_bytes - client->window_start_bytes,
                     CONNECTION_MAX_BYTES_PER_SECOND))
        return error_fail(fault, "more than %d KiB came in a second",
                          CONNECTION_MAX_BYTES_PER_SECOND / 1024);
    if (self->now_us - client->window_start_us >= RATE_WINDOW_US) {
        client->window_start_us = self->now_us;
        client->window_start_bytes = received_bytes;
        client->window_messages = 0;
    }
    return client->stage > CONNECTION_AWAITS_HELLO || self->now_us < client->deadline_us ||
           error_fail(fault, "no hello came in %g s", self->config.handshake_timeout_ms / 1e3);
}

static bool needs_keepalive(connections *self, const connection *client)
{
    connection_lock(self, client);
    bool needed = client->sent_us + KEEPALIVE_US <= self->now_us;
    connection_unlock(self, client);
    return needed;
}

static void keep_alive(connections *self, connection *client)
{
    uint64_t idle_timeout_us = (uint64_t)self->config.idle_timeout_ms * 1000;
    client->peer->quiet = client->deadline_us + QUIET_US < self->now_us + idle_timeout_us;
    if (client->last_ack != client->peer->last_ack)
        connection_set_deadline(self, client, self->config.idle_timeout_ms);
    client->last_ack = client->peer->last_ack;

    if (self->now_us >= client->deadline_us)
        connection_close(self, client, GOODBYE_RETRY,
                         &(error){ "the client was silent for too long", TW_CAUSE_UNREACHABLE });
    else if (needs_keepalive(self, client))
        connection_send(self, client, &(message){ .kind = MESSAGE_UNRELIABLE });
}

/* Each notice starts the client's timeout again. */
static void keep_waiting(connections *self, connection *client)
{
    if (self->now_us >= client->pending->next_notice_us) {
        client->pending->next_notice_us = self->now_us + NOTICE_US;
        waiting_write(&self->writer, client->pending->waiting);
        connection_send_written(self, client);
    }
    keep_alive(self, client);
}

static void stop_awaiting_disk(connections *self, connection *client)
{
    connection_log(self, client, "goes ahead before its ticket is on the disk, which is slow");
    finish_handshake(self, client);
}

void connections_sweep(connections *self)
{
    for (connection *client = self->slots; client < self->slots + self->used; client++) {
        error fault;
        assert(client->stage == CONNECTION_FREE ? !client->peer : client->peer->user == client);
        if (client->stage != CONNECTION_FREE && !is_within_limits(self, client, &fault))
            connection_close(self, client, GOODBYE_FINAL, &fault);
        else if (client->stage == CONNECTION_ADMITTED)
            keep_alive(self, client);
        else if (client->stage == CONNECTION_AWAITS_LOOKUP)
            keep_waiting(self, client);
        else if (client->stage == CONNECTION_AWAITS_DISK && self->now_us >= client->deadline_us)
            stop_awaiting_disk(self, client);
    }
}
