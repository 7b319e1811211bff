/* The client's socket and clock: carries the core's letters over ENet, through a simulated bad
 * network if the options ask for one, and decides when to dial again and when to give up. */
#include "client_lib/transport/state.h"

#include "protocol/wire/wire.h"

#include <sodium.h>

enum {
    QUIET_US = 2000000, /* after which a line counts as lost, and a call as failed */

    /* How long ENet's own timers, for resends and pings, may wait for a poll. */
    JOINING_POLL_US = 50000,
    PLAYING_POLL_US = 250000,
};

/* Opening and closing. */

static bool simulate_network(transport *self, uint64_t seed, error *problem)
{
    /* A poll finds packets that came ticks apart, and cannot tell: jitter must not shuffle those.
     */
    link_conditions *each_way = &self->options.each_way;
    each_way->bunched = true;
    if (!each_way->delay_us && !each_way->jitter_us && each_way->loss == 0)
        return true;
    self->up = link_create(each_way, seed);
    self->down = link_create(each_way, ~seed);
    return (self->up && self->down) || error_fail(problem, "out of memory");
}

static bool open_socket(transport *self, error *problem)
{
    if (!carrier_start())
        return error_fail(problem, "cannot start the system's networking");
    self->host = enet_host_create(NULL, 2, WIRE_CHANNELS, 0, 0);
    if (!self->host) {
        enet_deinitialize();
        return error_fail(problem, "cannot open a socket: out of descriptors or memory");
    }
    self->host->maximumPacketSize = WIRE_MAX_FROM_SERVER + CIPHER_TAG_BYTES;
    self->host->maximumWaitingData = 4 * WIRE_MAX_FROM_SERVER;
    self->host->duplicatePeers = 0; /* or a stranger could connect, and take the spare peer */
    return true;
}

tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size)
{
    error problem;
    tw_client_options known = { 0 };
    bool understood = transport_upgrade_options(&known, options, size, &problem);

    transport *self = calloc(1, sizeof *self);
    tw_client *client = self ? client_create(&known, self) : NULL;
    if (!client) {
        free(self);
        return NULL;
    }
    self->client = client;
    if (client_state(client) == TW_CLOSED)
        return client;

    if (understood && transport_take_options(&self->options, &known, &problem) &&
        simulate_network(self, known.seed, &problem) && open_socket(self, &problem) &&
        (carrier_resolve(&self->options.server, &self->server, &problem) ||
         error_blame(&problem, TW_CAUSE_UNREACHABLE)))
        transport_dial(self);
    else
        client_close(client, &problem);
    return client;
}

void tw_client_destroy(tw_client *client)
{
    if (!client)
        return;
    transport *self = client_context(client);
    transport_quit(self);
    if (self->host) {
        enet_host_destroy(self->host);
        enet_deinitialize();
    }
    link_destroy(self->up);
    link_destroy(self->down);
    message_batch_free(&self->outbox);
    array_free(&self->plain);
    sodium_memzero(self, sizeof *self);
    free(self);
    client_free(client);
}

/* Receiving and sending. */

/* A disconnect also crosses the simulated network, or it would overtake the server's goodbye. */
static void arrive(transport *self, const message *item)
{
    if (!self->down)
        transport_deliver(self, item);
    else if (!link_send(self->down, item))
        client_close(self->client, ERROR_OUT_OF_MEMORY);
}

static void handle_event(void *context, const ENetEvent *event)
{
    transport *self = context;
    connection *route = event->peer == self->line.peer ? &self->line : &self->call;
    message item = { .connection = route->id, .time_us = self->now_us };
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        carrier_tune(event->peer);
        self->reached = true;
        item.kind = MESSAGE_OPEN;
        transport_deliver(self, &item);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        route->peer = NULL;
        item.kind = MESSAGE_CLOSE;
        if (self->reached)
            arrive(self, &item);
    } else if (carrier_read(event, &item)) {
        arrive(self, &item);
    }
}

static void receive(transport *self)
{
    carrier_round round = carrier_service(self->host, handle_event, self);
    self->more_to_read = round.unfinished && round.datagrams;

    message item;
    while (self->down && link_receive(self->down, self->now_us, &item))
        transport_deliver(self, &item);
}

static void send_letters(transport *self)
{
    message_batch_clear(&self->outbox);
    client_send(self->client, self->now_us, &self->outbox);

    message item;
    for (size_t cursor = 0; message_batch_next(&self->outbox, &cursor, &item);) {
        item.connection = self->line.id;
        item.time_us = self->now_us;
        transport_post(self, &item);
    }
    while (self->up && link_receive(self->up, self->now_us, &item))
        transport_transmit(self, &item);
}

/* Time. */

/* A time that goes back, or is no number, leaves the clock where it was. */
static void advance_clock(transport *self, double now_seconds)
{
    if (!self->polled)
        self->first_poll_seconds = now_seconds;
    self->polled = true;
    double elapsed_us = (now_seconds - self->first_poll_seconds) * 1e6;
    if (elapsed_us > (double)self->now_us && elapsed_us < 0x1p62)
        self->now_us = (uint64_t)elapsed_us;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t quiet_us(const transport *self)
{
    const link_conditions *each_way = &self->options.each_way;
    return QUIET_US + 2 * ((uint64_t)each_way->delay_us + each_way->jitter_us);
}

static uint64_t patience_us(const transport *self)
{
    uint64_t timeout_us = (uint64_t)self->options.timeout_ms * 1000;
    uint64_t grace_us = (uint64_t)client_grace_ms(self->client) * 1000;
    return grace_us && quiet_us(self) + grace_us > timeout_us ? quiet_us(self) + grace_us
                                                              : timeout_us;
}

/* The first call is never made again, as the server may have spent its ticket. */
static uint64_t next_dial_us(const transport *self)
{
    if (client_state(self->client) == TW_CONNECTING)
        return UINT64_MAX;
    return (self->lost ? self->progress_us : self->heard_us) + quiet_us(self);
}

static void give_up(transport *self)
{
    error reason;
    error_set(&reason,
              self->reached ? "the server at %.100s:%u has been silent for %g s"
                            : "cannot reach a server at %.100s:%u: no answer in %g s",
              self->options.server.host, self->options.server.port,
              (double)patience_us(self) / 1e6);
    reason.cause = TW_CAUSE_UNREACHABLE;
    transport_close(self, &reason);
}

static void keep_deadlines(transport *self)
{
    if (self->now_us >= self->heard_us + patience_us(self)) {
        give_up(self);
    } else if (self->now_us >= next_dial_us(self)) {
        transport_lose(self);
        transport_dial(self);
        enet_host_flush(self->host);
    }
}

uint32_t tw_client_poll(tw_client *client, double now_seconds)
{
    transport *self = client_context(client);
    advance_clock(self, now_seconds);
    client_begin_poll(client);

    /* Even when closed, since a socket that stayed readable would keep a sleeper awake. */
    if (self->host)
        receive(self);
    if (client_state(client) != TW_CLOSED)
        keep_deadlines(self);
    if (client_state(client) != TW_CLOSED)
        send_letters(self);
    if (client_state(client) == TW_CLOSED)
        transport_hang_up(self);
    return client_state(client);
}

int64_t tw_client_socket(const tw_client *client)
{
    const transport *self = client_context(client);
    return self->host ? (int64_t)self->host->socket : -1;
}

static uint64_t next_poll_us(const transport *self)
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
    return earlier(due_us, earlier(next_dial_us(self), self->heard_us + patience_us(self)));
}

double tw_client_next_poll_seconds(const tw_client *client)
{
    const transport *self = client_context(client);
    if (!self->polled)
        return 0;
    /* A microsecond more, so that rounding never wakes the caller too soon. */
    return self->first_poll_seconds + (double)(next_poll_us(self) + 1) / 1e6;
}
