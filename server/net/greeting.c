#include "server/net/greeting.h"

#include "common/cli/log.h"

#include <arpa/inet.h>
#include <time.h>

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

bool greeting_is_hoarding(const connections *self, const connection *client)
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

void greeting_begin(connections *self, connection *client)
{
    connection_tell_owner(self, client, MESSAGE_LOST);
    connection_enter(self, client, VACANT);
    *client = (connection){ .peer = client->peer,
                            .id = client->id + CONNECTION_SLOT(UINT32_MAX) + 1,
                            .ip = client->peer->address.host,
                            .deadline_us = after_ms(self, self->config.handshake_timeout_ms),
                            .window_start_us = self->now_us };
    connection_enter(self, client, OFFERING);
    carrier_tune(client->peer);
    carrier_outwait(client->peer, self->config.idle_timeout_ms);

    error refusal;
    if (self->closed) {
        connection_part(self, client, &self->closed_reason);
    } else if (greeting_is_hoarding(self, client)) {
        connection_cut(self, client, MESSAGE_LOST, "");
    } else if (!has_room(self, client, &refusal)) {
        connection_suspend(self, client, &refusal);
    }
}

/* The handshake. */

bool greeting_take_offer(connections *self, connection *client, const message *offer,
                         error *refusal)
{
    if (client->peer->channelCount < WIRE_CHANNELS)
        return error_fail(refusal, "a connection needs %d channels", WIRE_CHANNELS);
    connection_enter(self, client, GREETING);
    client->newcomer = malloc(sizeof *client->newcomer);
    if (client->newcomer && !gate_answer(&self->gate, offer, time(NULL), client->newcomer,
                                         &client->keys, &self->writer, refusal))
        return false;
    return (client->newcomer && connection_transmit_written(self, client)) ||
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

    log_info("%s %s as '%s'%s%s, with the id %s", connection_address(client).text,
             applicant->join.resuming ? "resumed" : "joined", applicant->join.name,
             *applicant->session ? " in session " : "", applicant->session, applicant->join.id);
    /* Only now, so that the session never sees the seat empty. */
    if (predecessor)
        connection_cut(self, predecessor, MESSAGE_LOST, "has moved");
    return true;
}

bool greeting_take_hello(connections *self, connection *client, const message *greeting,
                         error *refusal)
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
    connection_enter(self, client, ADMITTED);
    client->login = applicant.join.login;
    client->deadline_us = after_ms(self, self->config.idle_timeout_ms);
    return connection_transmit_written(self, client) ||
           error_fail(refusal, "the server is out of memory");
}
