#include "server/connection/connection.h"

#include "protocol/wire/handshake.h"
#include "server/connection/address_text.h"

#include <assert.h>
#include <sodium.h>
#include <stdio.h>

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
    client->sent_us = self->now_us;
    return cipher_send(client->authenticated ? &client->keys : NULL, client->peer, item);
}

bool connection_send_written(connections *self, connection *client)
{
    message item = control_as_message(&self->writer);
    return !self->writer.out_of_memory && connection_send(self, client, &item);
}

void connection_release(connections *self, connection *client, message_kind last)
{
    if (client->stage == CONNECTION_ADMITTED)
        self->config.deliver(client->owner,
                             &(message){ last, client->id, .time_us = self->now_us });
    if (client->stage == CONNECTION_AWAITS_JOURNAL)
        auth_release_ticket(&self->logins, &client->pending->claim);
    connection_set_stage(self, client, CONNECTION_FREE);
    client->peer = NULL;
}

void connection_close(connections *self, connection *client, goodbye_kind kind, const error *reason)
{
    connection_log(self, client, "%s: %s",
                   client->stage == CONNECTION_ADMITTED ? "dropped" : "refused", reason->text);
    (kind == GOODBYE_RETRY ? retry_write : goodbye_write)(&self->writer, reason);
    connection_send_written(self, client);
    transport_close(client->peer, TRANSPORT_DRAIN);
    connection_release(self, client, MESSAGE_LOST);
}

void connection_abort(connections *self, connection *client, message_kind last, const char *event)
{
    if (client->stage == CONNECTION_ADMITTED)
        connection_log(self, client, "%s", event);
    /* A client that quit is gone already, and telling it would cost ENet a walk over every peer. */
    transport_close(client->peer, last == MESSAGE_CLOSE ? TRANSPORT_FORGET : TRANSPORT_ABORT);
    connection_release(self, client, last);
}
