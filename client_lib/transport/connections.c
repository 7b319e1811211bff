/* The client's side of the handshake, and what follows it on each connection. */
#include "client_lib/transport/state.h"

#include "protocol/wire/wire.h"

#include <sodium.h>
#include <string.h>

enum {
    QUIT_COPIES = 3,         /* since nobody waits to resend one */
    MAX_REFUSAL_BYTES = 512, /* which spares larger messages a second parsing */
};

/* Sending. */

static bool can_carry(const connection *route, const message *item)
{
    return route->id == item->connection && route->peer &&
           route->peer->state == ENET_PEER_STATE_CONNECTED;
}

void transport_transmit(transport *self, const message *item)
{
    bool sealed = can_carry(&self->line, item);
    if (!sealed && !can_carry(&self->call, item))
        return;
    ENetPeer *peer = sealed ? self->line.peer : self->call.peer;
    if (carrier_send(peer, sealed ? &self->keys.cipher : NULL, item))
        enet_host_flush(self->host);
    else if (item->kind == MESSAGE_RELIABLE)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

void transport_post(transport *self, const message *item)
{
    if (!self->up)
        transport_transmit(self, item);
    else if (!link_send(self->up, item))
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void post_and_free(transport *self, const connection *route, control_writer *writer)
{
    message item = control_as_message(writer);
    item.connection = route->id;
    item.time_us = self->now_us;
    if (writer->out_of_memory)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
    else
        transport_post(self, &item);
    control_writer_free(writer);
}

/* Ending. */

static void hang_up(connection *route)
{
    if (route->peer)
        enet_peer_disconnect_now(route->peer, 0);
    *route = (connection){ 0 };
}

/* For a line whose end the server learns of in another way. Hanging up would tell it that the
 * player is away, and make its ENet throw away what it has not yet read. */
static void abandon(connection *route)
{
    if (route->peer)
        enet_peer_reset(route->peer);
    *route = (connection){ 0 };
}

void transport_hang_up(transport *self)
{
    hang_up(&self->line);
    hang_up(&self->call);
}

void transport_quit(transport *self)
{
    for (int i = 0; i < QUIT_COPIES; i++)
        transport_transmit(self, &(message){ MESSAGE_UNRELIABLE, .connection = self->line.id });
    abandon(&self->line);
    hang_up(&self->call);
}

void transport_close(transport *self, const error *reason)
{
    error both;
    error_set(&both, "%s (before that: %s)", reason->text, self->setback.text);
    both.cause = reason->cause;
    client_close(self->client, *self->setback.text ? &both : reason);
}

void transport_lose(transport *self)
{
    if (!self->lost)
        client_set_resuming(self->client);
    self->lost = true;
}

/* A connection that fails ends the first join, but is only one try among many at resuming. */
static void fail(transport *self, connection *route, const error *reason)
{
    hang_up(route);
    if (client_state(self->client) == TW_CONNECTING)
        client_close(self->client, reason);
    else
        transport_lose(self);
}

/* The call. */

void transport_dial(transport *self)
{
    hang_up(&self->call);
    self->call = (connection){ ++self->calls_made,
                               enet_host_connect(self->host, &self->server, WIRE_CHANNELS, 0) };
    self->progress_us = self->now_us;
    if (self->call.peer)
        carrier_outwait(self->call.peer, self->options.timeout_ms);
    else
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void send_offer(transport *self)
{
    control_writer writer = { 0 };
    randombytes_buf(self->offered.secret, sizeof self->offered.secret);
    key_exchange_write_offer(&self->offered, &self->options.held, &writer);
    post_and_free(self, &self->call, &writer);
}

/* Returns whether the letter was a goodbye or a retry. */
static bool take_refusal(transport *self, connection *route, const message *item)
{
    error reason;
    control_message parsed;
    if (item->kind != MESSAGE_RELIABLE || item->size > MAX_REFUSAL_BYTES ||
        !control_parse(&parsed, item->data, item->size, &reason))
        return false;
    bool final = control_is(&parsed, "goodbye"), retry = control_is(&parsed, "retry");
    goodbye_read(&parsed, &reason);
    control_free(&parsed);
    if (final)
        transport_close(self, &reason);
    if (retry)
        self->setback = reason;
    if (final || retry)
        fail(self, route, &reason);
    return final || retry;
}

static void take_answer(transport *self, const message *item)
{
    error problem;
    connection_keys keys;
    if (!key_exchange_read_answer(&self->offered, &self->options.held, item, &keys, &problem)) {
        fail(self, &self->call, &problem);
        return;
    }
    abandon(&self->line);
    self->line = self->call;
    self->call = (connection){ 0 };
    self->keys = keys;
    self->proven = self->welcomed = false;
    sodium_memzero(&keys, sizeof keys);

    control_writer writer = { 0 };
    hello_write(&writer, &self->options.greeting);
    post_and_free(self, &self->line, &writer);
}

static void note_progress(transport *self)
{
    self->progress_us = self->now_us;
    if (client_state(self->client) == TW_CONNECTING)
        self->heard_us = self->now_us;
}

static void take_on_call(transport *self, const message *item)
{
    if (item->kind == MESSAGE_UNRELIABLE)
        return;
    note_progress(self);
    if (item->kind == MESSAGE_OPEN)
        send_offer(self);
    else if (!take_refusal(self, &self->call, item))
        take_answer(self, item);
}

/* The line. */

static bool take_pass(transport *self, const message *item)
{
    control_message parsed;
    if (!control_parse(&parsed, item->data, item->size, &(error){ 0 }))
        return false;
    credential pass = { .kind = CREDENTIAL_RESUME_TOKEN };
    pass.size = control_get_bytes(&parsed, "pass", pass.shown, sizeof pass.shown);
    memcpy(pass.key, self->keys.resume, sizeof pass.key);
    bool taken = control_is(&parsed, "pass") && pass.size <= sizeof pass.shown;
    control_free(&parsed);
    if (taken)
        self->options.held = pass;
    return taken;
}

/* The core would read a snapshot that overtakes the welcome as one of the line before. */
static void take_before_welcome(transport *self, const message *item)
{
    /* That the server is alive does not show that the session will ever seat us. */
    if (item->size)
        note_progress(self);
    else
        self->progress_us = self->now_us;
    if (item->kind == MESSAGE_UNRELIABLE || take_pass(self, item))
        return;
    client_receive(self->client, item);
    self->welcomed = client_state(self->client) == TW_CONNECTED;
}

static void take_on_line(transport *self, message item)
{
    if (!array_reserve(&self->plain, item.size + 1)) {
        client_close(self->client, ERROR_OUT_OF_MEMORY);
        return;
    }
    /* A server that shares no key with us can only refuse in the clear. */
    if (!cipher_decrypt(&self->keys.cipher, &item, self->plain.items)) {
        if (item.kind == MESSAGE_RELIABLE &&
            (self->proven || !take_refusal(self, &self->line, &item)))
            fail(self, &self->line,
                 &(error){ .text = "the server does not hold the keys of this connection" });
        return;
    }
    self->proven = true;
    if (take_refusal(self, &self->line, &item))
        return;

    if (!self->welcomed)
        take_before_welcome(self, &item);
    else if (item.size) /* an empty one only shows that the server is there */
        client_receive(self->client, &item);

    if (self->welcomed) {
        self->heard_us = self->now_us;
        self->lost = false;
        self->setback.text[0] = '\0';
        /* What was heard may be old, with a retry behind it. This call must not delay that one. */
        if (self->call.peer)
            self->progress_us = 0;
        hang_up(&self->call);
    }
}

void transport_deliver(transport *self, const message *item)
{
    connection *route = item->connection == self->line.id ? &self->line : &self->call;
    if (item->connection != route->id || client_state(self->client) == TW_CLOSED)
        return;
    if (item->kind == MESSAGE_CLOSE)
        fail(self, route,
             &(error){ "the server ended the connection without a reason", TW_CAUSE_UNREACHABLE });
    else if (route == &self->call)
        take_on_call(self, item);
    else
        take_on_line(self, *item);
}
