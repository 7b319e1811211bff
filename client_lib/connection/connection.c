#include "client_lib/connection/connection.h"

#include "protocol/wire/redirect.h"

#include <sodium.h>

enum {
    QUIT_COPIES = 3,         /* because the client does not wait to resend it */
    MAX_GOODBYE_BYTES = 512, /* larger messages are not parsed here, which saves parsing twice */

    MAX_REDIRECTS = 8, /* between two welcomes */

    /* The longest wait after a refusal, which doubles with each one. */
    FIRST_BACKOFF_US = 250000,
    MAX_BACKOFF_US = 2000000,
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

bool connector_may_reconnect(const connector *self)
{
    return !self->hello_sent || self->options.login.kind == CREDENTIAL_RESUME_TOKEN;
}

/* A client that the server has admitted tries again. For any other, a failure is final. */
static void fail(connector *self, client_connection *route, const error *reason)
{
    close_connection(route, TRANSPORT_ABORT);
    if (self->options.login.kind == CREDENTIAL_RESUME_TOKEN)
        connector_mark_lost(self);
    else
        client_close(self->client, reason);
}

/* For a random time, so that clients which were refused together do not come back together. */
static void back_off(connector *self, const error *reason)
{
    uint32_t most_us = FIRST_BACKOFF_US;
    for (uint32_t i = 0; i < self->refusals && most_us < MAX_BACKOFF_US; i++)
        most_us *= 2;
    self->refusals++;
    self->retry_us = self->now_us + most_us - randombytes_uniform(most_us / 4 * 3);
    close_connection(&self->pending, TRANSPORT_ABORT);
    client_set_waiting(self->client, reason);
}

/* The client has a connection again, so earlier refusals no longer count. */
static void end_backoff(connector *self)
{
    self->refusals = 0;
    self->retry_us = 0;
    client_set_waiting(self->client, NULL);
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
    if (retry && route == &self->active && self->welcomed) /* so it connects again at once */
        self->retry_us = self->now_us;
    if (retry && route == &self->pending)
        back_off(self, &reason);
    else if (final || retry)
        fail(self, route, &reason);
    return final || retry;
}

/* The pending connection. */

void connector_connect(connector *self)
{
    close_connection(&self->pending, TRANSPORT_ABORT);
    self->pending = (client_connection){ ++self->attempts, self->via->ops->connect(self->via) };
    self->progress_us = self->now_us;
    self->retry_us = 0;
    if (!self->refusals)
        client_set_waiting(self->client, NULL);
    if (!self->pending.peer)
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void send_offer(connector *self)
{
    control_writer writer = { 0 };
    randombytes_buf(self->exchange.secret, sizeof self->exchange.secret);
    self->exchange.finds = *self->options.hello.find;
    key_exchange_write_offer(&self->exchange, &self->options.login, &writer);
    send_and_free(self, &self->pending, &writer);
}

static void note_progress(connector *self)
{
    self->progress_us = self->now_us;
    if (client_state(self->client) == TW_CONNECTING)
        self->received_us = self->now_us;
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
    end_backoff(self);
    note_progress(self);
    if (!self->hello_sent)
        self->last_retry.text[0] = '\0';
    self->hello_sent = true;

    control_writer writer = { 0 };
    self->options.hello.transfers = (uint32_t)tw_client_get_status(self->client)->transfers;
    hello_write(&writer, &self->options.hello);
    send_and_free(self, &self->active, &writer);
}

static void receive_on_pending(connector *self, const message *item)
{
    if (item->kind == MESSAGE_UNRELIABLE)
        return;
    /* Only the first opening extends the timeout, or a client could be refused for ever. */
    self->progress_us = self->now_us;
    if (item->kind == MESSAGE_OPEN && self->attempts == 1)
        note_progress(self);
    if (item->kind == MESSAGE_OPEN)
        send_offer(self);
    else if (!handle_goodbye(self, &self->pending, item))
        handle_answer(self, item);
}

/* The active connection. */

static void take_resume_token(connector *self, const control_message *parsed)
{
    credential resume = { .kind = CREDENTIAL_RESUME_TOKEN };
    resume.size = control_get_bytes(parsed, "pass", resume.token, sizeof resume.token);
    memcpy(resume.key, self->keys.resume, sizeof resume.key);
    if (resume.size <= sizeof resume.token)
        self->options.login = resume;
    *self->options.hello.find = '\0'; /* the token names the session that was found */
}

/* The server decides how long a client may wait. */
static void keep_waiting(connector *self, const control_message *parsed)
{
    error reason;
    goodbye_read(parsed, &reason);
    client_set_waiting(self->client, &reason);
    self->received_us = self->now_us;
}

static void take_found(connector *self, const control_message *parsed)
{
    const msgpack_object *entries = control_find(&parsed->root, "entries", MSGPACK_OBJECT_STR);
    if (entries)
        client_set_found(self->client, entries->via.str.ptr, entries->via.str.size);
}

static bool may_follow(connector *self, const control_message *parsed, redirect *to, error *problem)
{
    if (!self->via->redirect || !redirect_read(parsed, to))
        return error_fail(problem, "the redirect is not for this client");
    if (++self->redirects > MAX_REDIRECTS)
        return error_fail(problem, "there have been %d in a row", MAX_REDIRECTS);
    host_port *server = &self->options.server;
    return (strstr(to->address, "://")
                ? address_parse_url(to->address, server, problem)
                : address_parse(to->address, ADDRESS_DEFAULT_PORT, server, problem)) &&
           self->via->redirect(self->via, to->address, problem);
}

static void follow_redirect(connector *self, const control_message *parsed)
{
    redirect to;
    error problem;
    connector_abort(self);
    self->via->ops->flush(self->via);
    if (!may_follow(self, parsed, &to, &problem)) {
        error_fail_as(&problem, TW_CAUSE_UNREACHABLE, "cannot follow a redirect: %s", problem.text);
        client_close(self->client, &problem);
        return;
    }
    credential *login = &self->options.login;
    *login = (credential){ CREDENTIAL_RESUME_TOKEN, .size = to.ticket_size };
    memcpy(login->token, to.ticket, to.ticket_size);
    memcpy(login->key, to.key, sizeof login->key);
    sodium_memzero(to.key, sizeof to.key);
    *self->options.hello.find = '\0';
    self->reached = false;
    self->retry_us =
        self->now_us ? self->now_us : 1; /* at once, but outside the transport's poll */
}

/* Returns whether the message was one of those that may come before a welcome. */
static bool handle_admission(connector *self, const message *item)
{
    static const struct {
        const char *type;
        void (*handle)(connector *self, const control_message *parsed);
    } kinds[] = { { "pass", take_resume_token },
                  { "waiting", keep_waiting },
                  { "found", take_found },
                  { "redirect", follow_redirect } };
    control_message parsed;
    if (!control_parse(&parsed, item->data, item->size, &(error){ 0 }))
        return false;
    size_t kind = 0;
    while (kind < COUNT_OF(kinds) && !control_is(&parsed, kinds[kind].type))
        kind++;
    if (kind < COUNT_OF(kinds))
        kinds[kind].handle(self, &parsed);
    control_free(&parsed);
    return kind < COUNT_OF(kinds);
}

static void receive_before_welcome(connector *self, const message *item)
{
    /* A keepalive shows that the server is up, but not that the session will accept the player. */
    if (item->size)
        note_progress(self);
    else
        self->progress_us = self->now_us;

    /* The core would read a snapshot that overtakes the welcome against its old state. */
    if (item->kind == MESSAGE_UNRELIABLE || handle_admission(self, item))
        return;
    client_receive(self->client, item);
    self->welcomed = client_state(self->client) == TW_CONNECTED;
}

static void follow_transfers(connector *self)
{
    uint32_t generation = (uint32_t)tw_client_get_status(self->client)->transfers;
    if (self->keys.cipher.generation == generation)
        return;
    self->keys.cipher.generation = generation;
    if (self->up) /* what it holds has yet to be encrypted */
        link_drop_unreliable(self->up);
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
        follow_transfers(self);
        self->received_us = self->now_us;
        self->lost = false;
        self->redirects = 0;
        self->last_retry.text[0] = '\0';
        /* This message may be old, with a retry behind it. The client must then connect at once. */
        if (self->pending.peer)
            self->progress_us = 0;
        if (self->refusals)
            end_backoff(self);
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
