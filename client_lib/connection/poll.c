#include "client_lib/connection/poll.h"

#include "client_lib/connection/connection.h"
#include "client_lib/core/clock.h"
#include "protocol/schema/description.h"

#include <math.h>
#include <sodium.h>

enum {
    SILENCE_US = 2000000, /* after which a connection counts as lost, or an attempt as failed */

    /* How long a transport's own timers, for resends and pings, may wait for a poll. */
    JOINING_POLL_US = 50000,
    PLAYING_POLL_US = 250000,
};

/* Receiving and sending. */

static client_connection *connection_of(connector *self, const transport_peer *peer)
{
    return peer == self->active.peer ? &self->active : &self->pending;
}

static void on_opened(void *context, transport_peer *peer)
{
    connector *self = context;
    self->reached = true;
    connector_receive(self,
                      &(message){ MESSAGE_OPEN, .connection = connection_of(self, peer)->id });
}

static void arrive(connector *self, const client_connection *route, const message *item)
{
    message stamped = { item->kind, route->id, self->now_us, item->data, item->size };
    if (!self->down)
        connector_receive(self, &stamped);
    else if (!link_send(self->down, &stamped))
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    arrive(context, connection_of(context, peer), item);
}

/* A close crosses the simulated network too, or it would overtake the server's goodbye. */
static void on_closed(void *context, transport_peer *peer)
{
    connector *self = context;
    client_connection *route = connection_of(self, peer);
    route->peer = NULL;
    if (self->reached)
        arrive(self, route, &(message){ .kind = MESSAGE_CLOSE });
}

static void receive_messages(connector *self)
{
    self->more_to_read = self->via->ops->poll(self->via);
    for (message item; self->down && link_receive(self->down, self->now_us, &item);)
        connector_receive(self, &item);
}

static void send_messages(connector *self)
{
    message_batch_clear(&self->outbox);
    client_send(self->client, self->now_us, &self->outbox);

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);) {
        item.connection = self->active.id;
        item.time_us = self->now_us;
        connector_send(self, &item);
    }
    while (self->up && link_receive(self->up, self->now_us, &item))
        connector_transmit(self, &item);
}

/* Creating and destroying. */

/* A program built against a later header may pass more than we know, so long as it is zero. */
static bool upgrade_options(tw_client_options *known, const void *given, size_t size,
                            error *problem)
{
    if (!given)
        return error_fail(problem, "no options were given");
    return description_upgrade(known, sizeof *known, given, size) ||
           error_fail(problem, "the client " DESCRIPTION_IS_TOO_NEW);
}

bool client_simulate_network(tw_client *client, const tw_client_options *options, error *problem)
{
    connector *self = client_context(client);
    link_conditions *simulated = &self->options.simulated;
    if (!connection_options_read_conditions(simulated, options, problem))
        return false;
    if (self->up) {
        link_set_conditions(self->up, simulated);
        link_set_conditions(self->down, simulated);
        return true;
    }
    if (!simulated->delay_us && !simulated->jitter_us && simulated->loss == 0)
        return true;
    self->down = link_create(simulated, ~options->seed);
    self->up = self->down ? link_create(simulated, options->seed) : NULL;
    return self->up || error_fail(problem, "out of memory");
}

tw_client *client_connect(const tw_client_options *options, size_t size, transport_opener *open,
                          void *context)
{
    error problem;
    tw_client_options known = { 0 };
    bool understood = upgrade_options(&known, options, size, &problem);

    connector *self = calloc(1, sizeof *self);
    tw_client *client = self ? client_create(&known, self) : NULL;
    if (!client) {
        free(self);
        return NULL;
    }
    self->client = client;
    if (client_state(client) == TW_CLOSED)
        return client;

    if (understood && connection_options_read(&self->options, &known, &problem) &&
        client_simulate_network(client, &known, &problem) &&
        open(context, &self->options, &self->via, &problem))
        connector_connect(self);
    else
        client_close(client, &problem);
    if (self->via)
        self->via->listener =
            (transport_listener){ self, on_opened, on_received, .closed = on_closed };
    return client;
}

transport *client_transport(const tw_client *client)
{
    return ((const connector *)client_context(client))->via;
}

void tw_client_destroy(tw_client *client)
{
    if (!client)
        return;
    connector *self = client_context(client);
    connector_quit(self);
    if (self->via)
        self->via->ops->destroy(self->via);
    link_destroy(self->up);
    link_destroy(self->down);
    message_batch_free(&self->outbox);
    array_free(&self->plain);
    sodium_memzero(self, sizeof *self);
    free(self);
    client_free(client);
}

/* Time. */

/* A time that goes back, or is not finite, leaves the clock where it was. */
static void advance_clock(connector *self, double now_seconds)
{
    if (!isfinite(now_seconds)) {
        client_fail(self->client, &(error){ .text = "the time given to a poll is not finite" });
        return;
    }
    if (!self->polled)
        self->first_poll_seconds = now_seconds;
    self->polled = true;
    double elapsed_us = (now_seconds - self->first_poll_seconds) * 1e6;
    if (elapsed_us > (double)self->now_us && elapsed_us < 0x1p62)
        self->now_us = (uint64_t)elapsed_us;
}

static uint64_t silence_limit_us(const connector *self)
{
    const link_conditions *simulated = &self->options.simulated;
    return SILENCE_US + 2 * ((uint64_t)simulated->delay_us + simulated->jitter_us);
}

/* The client keeps trying for as long as the server keeps its player slot. */
static uint64_t timeout_us(const connector *self)
{
    uint64_t option_us = (uint64_t)self->options.timeout_ms * 1000;
    uint64_t grace_us = (uint64_t)client_grace_ms(self->client) * 1000;
    uint64_t resumable_us = grace_us ? silence_limit_us(self) + grace_us : 0;
    return resumable_us > option_us ? resumable_us : option_us;
}

static uint64_t next_attempt_us(const connector *self)
{
    if (!connector_may_reconnect(self))
        return UINT64_MAX;
    if (self->retry_us)
        return self->retry_us;
    if (client_state(self->client) != TW_CONNECTING)
        return (self->lost ? self->progress_us : self->received_us) + silence_limit_us(self);
    /* The link's round trip is not known yet, and may be longer than the usual limit. */
    uint64_t patience_us = timeout_us(self) / 2, least_us = silence_limit_us(self);
    return self->progress_us + (patience_us > least_us ? patience_us : least_us);
}

static void give_up(connector *self)
{
    error reason;
    if (self->refusals && client_state(self->client) == TW_CONNECTING) {
        error_fail_as(&reason, self->last_retry.cause, "%s; gave up after %g s",
                      self->last_retry.text, (double)timeout_us(self) / 1e6);
        client_close(self->client, &reason);
        return;
    }
    error_fail_as(&reason, TW_CAUSE_UNREACHABLE,
                  self->reached ? "the server at %.100s:%u has been silent for %g s"
                                : "cannot reach a server at %.100s:%u: no answer in %g s",
                  self->options.server.host, self->options.server.port,
                  (double)timeout_us(self) / 1e6);
    connector_close_client(self, &reason);
}

static void check_deadlines(connector *self)
{
    if (self->now_us >= self->received_us + timeout_us(self)) {
        give_up(self);
    } else if (self->now_us >= next_attempt_us(self)) {
        connector_mark_lost(self);
        connector_connect(self);
        self->via->ops->flush(self->via);
    }
}

uint32_t tw_client_poll(tw_client *client, double now_seconds)
{
    if (!client)
        return TW_CLOSED;
    connector *self = client_context(client);
    advance_clock(self, now_seconds);
    client_begin_poll(client);

    /* Even when closed: a socket that stayed readable would keep waking the program. */
    if (self->via)
        receive_messages(self);
    if (client_state(client) != TW_CLOSED)
        check_deadlines(self);
    if (client_state(client) != TW_CLOSED)
        send_messages(self);
    if (client_state(client) == TW_CLOSED)
        connector_abort(self);
    return client_state(client);
}

static uint64_t next_poll_us(const connector *self)
{
    enum tw_client_state state = client_state(self->client);
    if (self->more_to_read)
        return self->now_us;
    if (state == TW_CLOSED)
        return self->now_us + PLAYING_POLL_US;

    uint64_t due_us = self->now_us + (state == TW_CONNECTED ? PLAYING_POLL_US : JOINING_POLL_US);
    due_us = earlier(due_us, client_next_send_us(self->client));
    if (self->up)
        due_us = earlier(due_us, earlier(link_next_due_us(self->up), link_next_due_us(self->down)));
    return earlier(due_us, earlier(next_attempt_us(self), self->received_us + timeout_us(self)));
}

/* A microsecond more, so that rounding never wakes the caller too soon. */
static double seconds_at(const connector *self, uint64_t due_us)
{
    return self->first_poll_seconds + (double)(due_us + 1) / 1e6;
}

double tw_client_next_poll_seconds(const tw_client *client)
{
    const connector *self = client ? client_context(client) : NULL;
    if (!self || !self->polled)
        return 0;
    return seconds_at(self, next_poll_us(self));
}

double client_next_send_seconds(const tw_client *client)
{
    uint64_t due_us = client_next_send_us(client);
    return due_us == UINT64_MAX ? INFINITY : seconds_at(client_context(client), due_us);
}
