#include "server/net/connection.h"

#include "common/cli/log.h"
#include "protocol/wire/handshake.h"

#include <sodium.h>
#include <stdio.h>

enum { PARTING_TIMEOUT_US = 2000000 };

address_text connection_address(const connection *client)
{
    char ip[sizeof "255.255.255.255"] = "?";
    enet_address_get_host_ip(&client->peer->address, ip, sizeof ip);
    address_text shown;
    snprintf(shown.text, sizeof shown.text, "%s:%hu", ip, client->peer->address.port);
    return shown;
}

void connection_enter(connections *self, connection *client, stage next)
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

ENetPacket *connection_transmit(connections *self, connection *client, const message *item)
{
    self->unsent = true;
    client->spoken_us = self->now_us;
    return carrier_send(client->peer, client->proven ? &client->keys : NULL, item);
}

bool connection_transmit_written(connections *self, connection *client)
{
    message item = control_as_message(&self->writer);
    return !self->writer.out_of_memory && connection_transmit(self, client, &item);
}

/* Ending. */

void connection_tell_owner(connections *self, const connection *client, message_kind last)
{
    if (client->stage == ADMITTED)
        self->config.deliver(client->owner,
                             &(message){ last, client->id, .time_us = self->now_us });
}

void connection_cut(connections *self, connection *client, message_kind last, const char *news)
{
    if (client->stage == ADMITTED)
        log_info("%s %s", connection_address(client).text, news);
    connection_tell_owner(self, client, last);
    if (last == MESSAGE_CLOSE)
        enet_peer_reset(client->peer); /* nobody is left to tell, and telling walks every peer */
    else
        enet_peer_disconnect_now(client->peer, 0);
    connection_enter(self, client, VACANT);
}

static void part_with_written(connections *self, connection *client, const error *reason)
{
    log_write(self->closed ? LOG_DEBUG : LOG_INFO, "%s %s: %s", connection_address(client).text,
              client->stage == ADMITTED ? "dropped" : "refused", reason->text);
    connection_tell_owner(self, client, MESSAGE_LOST);
    connection_enter(self, client, PARTING);
    client->deadline_us = self->now_us + PARTING_TIMEOUT_US;

    connection_transmit_written(self, client);
    /* A plain disconnect would drop the goodbye. A peer that is leaving by itself needs neither. */
    if (client->peer->state == ENET_PEER_STATE_CONNECTED)
        enet_peer_disconnect_later(client->peer, 0);
}

void connection_part(connections *self, connection *client, const error *reason)
{
    goodbye_write(&self->writer, reason);
    part_with_written(self, client, reason);
}

void connection_suspend(connections *self, connection *client, const error *reason)
{
    retry_write(&self->writer, reason);
    part_with_written(self, client, reason);
}
