#include "server/connection/connection.h"

#include "common/base/map_counts.h"
#include "protocol/wire/handshake.h"
#include "server/connection/address_text.h"

#include <assert.h>
#include <sodium.h>
#include <stdio.h>

void connection_lock(connections *self, const connection *client)
{
    _Atomic uint32_t *unlocked = &self->unlocked[client - self->slots];
    while (client->is_shared && !atomic_exchange_explicit(unlocked, 0, memory_order_acquire))
        continue;
}

void connection_unlock(connections *self, const connection *client)
{
    if (client->is_shared)
        atomic_store_explicit(&self->unlocked[client - self->slots], client->id,
                              memory_order_release);
}

/* It must come before the peer is closed. */
static void stop_sharing(connections *self, connection *client)
{
    connection_lock(self, client);
    client->is_shared = false;
}

void connection_set_stage(connections *self, connection *client, connection_stage next)
{
    assert(self->counts[client->stage] > 0 &&
           (next == CONNECTION_FREE || next == client->stage + 1));
    self->counts[client->stage]--;
    self->counts[next]++;
    connection_totals *totals = &self->totals[client->via];
    totals->clients -= client->stage == CONNECTION_ADMITTED;
    totals->clients += next == CONNECTION_ADMITTED;
    totals->joins += next == CONNECTION_ADMITTED;
    client->stage = next;
    if ((next == CONNECTION_ADMITTED || next == CONNECTION_FREE) && client->pending) {
        sodium_memzero(client->pending, sizeof *client->pending);
        free(client->pending);
        client->pending = NULL;
    }
    if (next == CONNECTION_FREE)
        sodium_memzero(&client->keys, sizeof client->keys);
}

void connection_log(const connections *self, const connection *client, const char *format, ...)
{
    char event[1024], line[sizeof(address_text) + sizeof event];
    FORMAT_ARGUMENTS(event, format);
    snprintf(line, sizeof line, "%s %s", address_format(&client->peer->address).text, event);
    if (self->config.log)
        self->config.log(self->config.context, line);
}

bool connection_send(connections *self, connection *client, const message *item)
{
    connection_lock(self, client);
    client->sent_us = self->now_us;
    bool sent = cipher_send(client->authenticated ? &client->keys : NULL, client->peer, item);
    connection_unlock(self, client);
    return sent;
}

bool connection_send_written(connections *self, connection *client)
{
    message item = control_as_message(&self->writer);
    return !self->writer.out_of_memory && connection_send(self, client, &item);
}

void connection_release(connections *self, connection *client, message_kind last)
{
    uint32_t slot = (uint32_t)(client - self->slots);
    stop_sharing(self, client);
    if (client->host_key)
        map_count_down(&self->host_counts, client->host_key);
    if (client->login && map_get(&self->slots_by_login, client->login) == slot)
        map_remove(&self->slots_by_login, client->login);
    if (client->stage == CONNECTION_ADMITTED)
        self->config.deliver(client->owner,
                             &(message){ last, client->id, .time_us = self->now_us });
    if (client->stage == CONNECTION_AWAITS_DISK ||
        (client->stage == CONNECTION_AWAITS_LOOKUP && !client->pending->is_committed))
        auth_release_ticket(&self->logins, &client->pending->attempt);
    connection_set_stage(self, client, CONNECTION_FREE);
    client->peer = NULL;
    self->vacant.items[self->vacant.count++] = slot;
}

void connection_close(connections *self, connection *client, goodbye_kind kind, const error *reason)
{
    if (reason->cause != TW_CAUSE_LISTED)
        connection_log(self, client, "%s: %s",
                       client->stage == CONNECTION_ADMITTED ? "dropped" : "refused", reason->text);
    (kind == GOODBYE_RETRY ? retry_write : goodbye_write)(&self->writer, reason);
    connection_close_with_written(self, client);
}

void connection_close_with_written(connections *self, connection *client)
{
    connection_send_written(self, client);
    stop_sharing(self, client);
    transport_close(client->peer, TRANSPORT_DRAIN);
    connection_release(self, client, MESSAGE_LOST);
}

void connection_abort(connections *self, connection *client, message_kind last, const char *event)
{
    if (client->stage == CONNECTION_ADMITTED)
        connection_log(self, client, "%s", event);
    stop_sharing(self, client);
    /* A client that quit is gone already. */
    transport_close(client->peer, last == MESSAGE_CLOSE ? TRANSPORT_FORGET : TRANSPORT_ABORT);
    connection_release(self, client, last);
}
