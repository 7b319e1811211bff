#include "client_lib/connection/connection.h"

#include <sodium.h>

enum {
    QUIT_COPIES = 3,         /* because the client does not wait to resend it */
    MAX_GOODBYE_BYTES = 512, /* larger messages are not parsed here, which saves parsing twice */
};

/* Sending. */

void connector_transmit(connector *self, const message *item)
{
    bool is_active = item->connection == self->active.id;
    const client_connection *route = is_active ? &self->active : &self->pending;
    if (item->connection != route->id || !route->peer)
        return;
    if (cipher_send(is_active ? &self->keys.cipher : NULL, route->peer, item))
        self->via->ops->flush(self->via);
    else if (item->kind == MESSAGE_RELIABLE)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

void connector_send(connector *self, const message *item)
{
    if (!self->up)
        connector_transmit(self, item);
    else if (!link_send(self->up, item))
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void send_and_free(connector *self, const client_connection *route, control_writer *writer)
{
    message item = control_as_message(writer);
    item.connection = route->id;
    item.time_us = self->now_us;
    if (writer->out_of_memory)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
    else
        connector_send(self, &item);
    control_writer_free(writer);
}

/* Closing. */

static void close_connection(client_connection *route, transport_close_mode mode)
{
    if (route->peer)
        transport_close(route->peer, mode);
    *route = (client_connection){ 0 };
}

void connector_abort(connector *self)
{
    close_connection(&self->active, TRANSPORT_ABORT);
    close_connection(&self->pending, TRANSPORT_ABORT);
}

void connector_quit(connector *self)
{
    for (int i = 0; i < QUIT_COPIES; i++)
        connector_transmit(self, &(message){ MESSAGE_UNRELIABLE, .connection = self->active.id });
    /* An abort would make the server drop the quit unread, and keep the player slot. */
    close_connection(&self->active, TRANSPORT_FORGET);
    close_connection(&self->pending, TRANSPORT_ABORT);
}

void connector_close_client(connector *self, const error *reason)
{
    error both;
    error_set(&both, "%s (before that: %s)", reason->text, self->last_retry.text);
    both.cause = reason->cause;
    client_close(self->client, *self->last_retry.text ? &both : reason);
}

void connector_mark_lost(connector *self)
{
    if (!self->lost)
        client_set_resuming(self->client);
    self->lost = true;
}

/* A failed connection ends the first join. A client that has joined tries again. */
static void fail(connector *self, client_connection *route, const error *reason)
{
    close_connection(route, TRANSPORT_ABORT);
    if (client_state(self->client) == TW_CONNECTING)
        client_close(self->client, reason);
    else
        connector_mark_lost(self);
}

/* Returns whether the message was a goodbye or a retry. */
static bool handle_goodbye(connector *self, client_connection *route, const message *item)
{
    error reason;
    control_message parsed;
    if (item->kind != MESSAGE_RELIABLE || item->size > MAX_GOODBYE_BYTES ||
        !control_parse(&parsed, item->data, item->size, &reason))
        return false;
    bool final = control_is(&parsed, "goodbye"), retry = control_is(&parsed, "retry");
    goodbye_read(&parsed, &reason);
    control_free(&parsed);
    if (final)
        connector_close_client(self, &reason);
    if (retry)
        self->last_retry = reason;
    if (final || retry)
        fail(self, route, &reason);
    return final || retry;
}

/* The pending connection. */

void connector_connect(connector *self)
{
    close_connection(&self->pending, TRANSPORT_ABORT);
    self->pending = (client_connection){ ++self->attempts, self->via->ops->connect(self->via) };
    self->progress_us = self->now_us;
    if (!self->pending.peer)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void send_offer(connector *self)
{
    control_writer writer = { 0 };
    randombytes_buf(self->exchange.secret, sizeof self->exchange.secret);
    key_exchange_write_offer(&self->exchange, &self->options.login, &writer);
    send_and_free(self, &self->pending, &writer);
}

static void handle_answer(connector *self, const message *item)
{
    error problem;
    connection_keys keys;
    if (!key_exchange_read_answer(&self->exchange, &self->options.login, item, &keys, &problem)) {
        fail(self, &self->pending, &problem);
        return;
    }
    /* The hello replaces the old connection. An abort would first mark the player as away. */
    close_connection(&self->active, TRANSPORT_FORGET);
    self->active = self->pending;
    self->pending = (client_connection){ 0 };
    self->keys = keys;
    self->authenticated = self->welcomed = false;
    sodium_memzero(&keys, sizeof keys);

    control_writer writer = { 0 };
    hello_write(&writer, &self->options.hello);
    send_and_free(self, &self->active, &writer);
}

static void note_progress(connector *self)
{
    self->progress_us = self->now_us;
    if (client_state(self->client) == TW_CONNECTING)
        self->received_us = self->now_us;
}

static void receive_on_pending(connector *self, const message *item)
{
    if (item->kind == MESSAGE_UNRELIABLE)
        return;
    note_progress(self);
    if (item->kind == MESSAGE_OPEN)
        send_offer(self);
    else if (!handle_goodbye(self, &self->pending, item))
        handle_answer(self, item);
}

/* The active connection. */

static bool handle_resume_token(connector *self, const message *item)
{
    control_message parsed;
    if (!control_parse(&parsed, item->data, item->size, &(error){ 0 }))
        return false;
    credential resume = { .kind = CREDENTIAL_RESUME_TOKEN };
    resume.size = control_get_bytes(&parsed, "pass", resume.token, sizeof resume.token);
    memcpy(resume.key, self->keys.resume, sizeof resume.key);
    bool is_token = control_is(&parsed, "pass") && resume.size <= sizeof resume.token;
    control_free(&parsed);
    if (is_token)
        self->options.login = resume;
    return is_token;
}

static void receive_before_welcome(connector *self, const message *item)
{
    /* A keepalive shows that the server is up, but not that the session will accept the player. */
    if (item->size)
        note_progress(self);
    else
        self->progress_us = self->now_us;

    /* The core would read a snapshot that overtakes the welcome against its old state. */
    if (item->kind == MESSAGE_UNRELIABLE || handle_resume_token(self, item))
        return;
    client_receive(self->client, item);
    self->welcomed = client_state(self->client) == TW_CONNECTED;
}

static void receive_on_active(connector *self, message item)
{
    if (!array_reserve(&self->plain, item.size + 1)) {
        client_close(self->client, ERROR_OUT_OF_MEMORY);
        return;
    }
    /* A server that shares no key with the client can only send its goodbye unencrypted. */
    if (!cipher_decrypt(&self->keys.cipher, &item, self->plain.items)) {
        if (item.kind == MESSAGE_RELIABLE &&
            (self->authenticated || !handle_goodbye(self, &self->active, &item)))
            fail(self, &self->active,
                 &(error){ .text = "the server does not hold the keys of this connection" });
        return;
    }
    self->authenticated = true;
    if (handle_goodbye(self, &self->active, &item))
        return;

    if (!self->welcomed)
        receive_before_welcome(self, &item);
    else if (item.size) /* an empty message is a keepalive */
        client_receive(self->client, &item);

    if (self->welcomed) {
        self->received_us = self->now_us;
        self->lost = false;
        self->last_retry.text[0] = '\0';
        /* This message may be old, with a retry behind it. The client must then connect at once. */
        if (self->pending.peer)
            self->progress_us = 0;
        close_connection(&self->pending, TRANSPORT_ABORT);
    }
}

void connector_receive(connector *self, const message *item)
{
    client_connection *route = item->connection == self->active.id ? &self->active : &self->pending;
    if (item->connection != route->id || client_state(self->client) == TW_CLOSED)
        return;
    if (item->kind == MESSAGE_CLOSE)
        fail(self, route,
             &(error){ "the server ended the connection without a reason", TW_CAUSE_UNREACHABLE });
    else if (route == &self->pending)
        receive_on_pending(self, item);
    else
        receive_on_active(self, *item);
}
