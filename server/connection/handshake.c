#include "server/connection/handshake.h"

#include "common/base/map_counts.h"
#include "server/connection/redirect_ticket.h"

#include <sodium.h>

/* Counts the connection. False if that puts its address over the limit. */
static bool count_address(connections *self, connection *client)
{
    uint64_t key = net_address_host_key(&client->peer->address);
    if (!self->config.max_per_address || net_address_is_exempt(&client->peer->address))
        return true;
    client->host_key = map_count_up(&self->host_counts, key) ? key : 0;
    return map_count_of(&self->host_counts, key) <= self->config.max_per_address;
}

static bool is_within_capacity(connections *self, connection *client, error *refusal)
{
    uint32_t pending =
        self->counts[CONNECTION_AWAITS_OFFER] + self->counts[CONNECTION_AWAITS_HELLO];
    if (!count_address(self, client))
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "this address has too many connections (the limit is %u)",
                             self->config.max_per_address);
    return !self->config.max_pending || pending <= self->config.max_pending ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                         "the server is busy with other handshakes (its limit is %u)",
                         self->config.max_pending);
}

void handshake_begin(connections *self, transport_peer *peer)
{
    if (!self->counts[CONNECTION_FREE]) {
        transport_close(peer, TRANSPORT_ABORT);
        return;
    }
    uint32_t slot = self->vacant.count ? self->vacant.items[--self->vacant.count] : self->used++;
    connection *client = &self->slots[slot];
    *client = (connection){ peer, .id = (client->id | slot) + CONNECTION_MAX_SLOTS,
                            .via = peer->via->kind, .window_start_us = self->now_us };
    peer->user = client;
    connection_set_stage(self, client, CONNECTION_AWAITS_OFFER);
    connection_set_deadline(self, client, self->config.handshake_timeout_ms);

    error refusal;
    if (self->closed)
        connection_close(self, client, connections_last_goodbye(self), &self->closed_reason);
    else if (!is_within_capacity(self, client, &refusal))
        connection_close(self, client, GOODBYE_RETRY, &refusal);
}

bool handshake_handle_offer(connections *self, connection *client, const message *item,
                            error *refusal)
{
    connection_set_stage(self, client, CONNECTION_AWAITS_HELLO);
    client->pending = calloc(1, sizeof *client->pending);
    if (client->pending &&
        !auth_answer_offer(&self->logins, item, self->unix_s, &client->pending->attempt,
                           &client->keys, &self->writer, refusal))
        return false;
    return (client->pending && connection_send_written(self, client)) ||
           error_fail(refusal, "the server is out of memory");
}

/* A client may resume before the server has noticed that its last connection is dead. */
static connection *find_previous(const connections *self, const join_request *join)
{
    uint32_t slot = join->resuming ? map_get(&self->slots_by_login, join->login) : MAP_ABSENT;
    return slot == MAP_ABSENT ? NULL : &self->slots[slot];
}

static bool admit(connections *self, connection *client, const admission *request, error *refusal)
{
    const join_request *join = &request->join;
    client->owner = self->config.admit(self->config.context, request, refusal);
    if (!client->owner)
        return false;
    connection_log(self, client, "%s as '%s'%s%s, with the id %s",
                   join->resuming ? "resumed" : "joined", join->name,
                   *request->session ? " in session " : "", request->session, join->id);

    /* After admitting, so that the session never sees the player without a connection. */
    connection *previous = find_previous(self, join);
    if (previous)
        connection_abort(self, previous, MESSAGE_LOST, "has moved");
    return true;
}

static bool enter_session(connections *self, connection *client, error *refusal)
{
    pending_login *pending = client->pending;
    pending->request.time_us = self->now_us;
    if (!admit(self, client, &pending->request, refusal))
        return false;
    memcpy(pending->attempt.identity.claims.session, pending->request.session,
           sizeof pending->request.session);
    auth_write_resume_token(&self->logins, &pending->attempt, &self->writer);
    client->login = pending->request.join.login;
    /* Without memory for this, a connection that is replaced only waits for its timeout. */
    if (client->login)
        map_put(&self->slots_by_login, client->login, (uint32_t)(client - self->slots));
    connection_set_stage(self, client, CONNECTION_ADMITTED);
    connection_set_deadline(self, client, self->config.idle_timeout_ms);
    client->is_shared = client->peer->via->address && client->id;
    connection_unlock(self, client);
    return connection_send_written(self, client) ||
           error_fail(refusal, "the server is out of memory");
}

static bool send_redirect(connections *self, connection *client, const daemon_contact *to,
                          error *refusal)
{
    pending_login *pending = client->pending;
    const char *address = client->via == TRANSPORT_ENET ? to->udp : to->web;
    if (!*address)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is on a server that has no public address for %s",
                             transport_name(client->via));
    if (!features_have(pending->request.join.features, FEATURE_TRANSFERS))
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the session is on the server %.150s, and this client is too old to "
                             "follow",
                             address);
    redirect issued;
    snprintf(issued.address, sizeof issued.address, "%s", address);
    if (!redirect_ticket_issue(&pending->request, self->unix_s, to->ticket_key, &issued))
        return error_fail(refusal, "the server is out of memory");
    redirect_write(&self->writer, &issued);
    connection_log(self, client, "was sent on to %s, for session %s", address,
                   pending->request.session);
    pending->attempt = (auth_attempt){ 0 }; /* so that its ticket stays used */
    connection_close_with_written(self, client);
    return true;
}

void handshake_finish_lookup(connections *self, connection *client, const lookup_result *result)
{
    admission *request = &client->pending->request;
    error goodbye = result->goodbye;
    client->pending->is_committed = false;
    if (result->session)
        snprintf(request->session, sizeof request->session, "%s", result->session);
    if (result->found)
        found_write(&self->writer, result->found);
    if (result->found && !connection_send_written(self, client))
        error_set(&goodbye, "the server is out of memory");
    else if (result->elsewhere ? send_redirect(self, client, result->elsewhere, &goodbye)
                               : result->session && enter_session(self, client, &goodbye))
        return;
    connection_close(self, client, GOODBYE_FINAL, &goodbye);
}

/* A player who resumes has a player slot already, and may use a spare connection. */
static bool has_room(const connections *self, const join_request *join, error *refusal)
{
    uint32_t taken = self->counts[CONNECTION_ADMITTED] + self->counts[CONNECTION_AWAITS_LOOKUP];
    return join->resuming || taken < self->config.max_clients ||
           error_fail_as(refusal, TW_CAUSE_UNAVAILABLE, "the server is full (its limit is %u)",
                         self->config.max_clients);
}

bool handshake_finish(connections *self, connection *client, error *refusal)
{
    pending_login *pending = client->pending;
    const char *waiting = NULL;
    if (!has_room(self, &pending->request.join, refusal))
        return false;
    connection_set_stage(self, client, CONNECTION_AWAITS_LOOKUP);
    connection_set_deadline(self, client, self->config.idle_timeout_ms);
    if (self->config.look_up &&
        !self->config.look_up(self->config.context, &pending->request, &waiting, refusal))
        return false;
    if (client->stage == CONNECTION_AWAITS_LOOKUP)
        pending->waiting = waiting;
    return waiting || enter_session(self, client, refusal);
}

bool handshake_handle_hello(connections *self, connection *client, const message *item,
                            error *refusal)
{
    pending_login *pending = client->pending;
    pending->request =
        (admission){ client->id,
                     .join.max_packet_size = client->peer->max_unreliable - CIPHER_MAX_OVERHEAD,
                     .join.transport = client->via, .address = client->host_key };
    bool identified = auth_identify(&self->logins, &pending->attempt, item, self->unix_s,
                                    &pending->request, refusal);
    sodium_memzero(self->plain, item->size); /* a hello may hold a guest's key */
    if (!identified)
        return false;

    if (self->is_restarting && pending->request.join.resuming) {
        connection_close(self, client, GOODBYE_RETRY,
                         &(error){ "the server is restarting", TW_CAUSE_UNAVAILABLE });
        return true;
    }
    pending->tickets_version = self->logins.used.version;
    connection_set_stage(self, client, CONNECTION_AWAITS_DISK);
    connection_set_deadline(self, client, CONNECTION_DISK_TIMEOUT_MS);
    return (pending->attempt.kind == CREDENTIAL_TICKET && self->logins.used.is_persistent) ||
           handshake_finish(self, client, refusal);
}
