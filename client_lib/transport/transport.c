/* The client's socket: carries the core's letters over ENet, through a simulated bad network if
 * the options ask for one. */
#include "client_lib/core/client.h"
#include "protocol/base/text.h"
#include "protocol/carrier/carrier.h"
#include "protocol/wire/handshake.h"
#include "protocol/wire/link.h"
#include "protocol/wire/wire.h"

#include <string.h>

enum {
    DEFAULT_TIMEOUT_MS = 10000,
    MAX_SIMULATED_MS = 60000,

    /* How long ENet's own timers, for resends and pings, may wait for a poll. */
    JOINING_POLL_US = 50000,
    PLAYING_POLL_US = 250000,
};

typedef struct transport {
    tw_client *client;
    ENetHost *host; /* kept until the end, so that the socket never closes under a sleeper */
    ENetPeer *peer; /* NULL once the connection is over */
    host_port server;
    hello greeting;
    bool greeted;
    bool answered; /* ENet's handshake is done */

    simulated_link *up, *down; /* both NULL on the real network alone */
    mailbag outbox;

    /* Time is counted from the first poll. */
    bool polled;
    double first_poll_seconds;
    uint64_t now_us, heard_us;
    uint32_t timeout_ms;
    bool more_to_read;
} transport;

/* Opening and closing. */

/* A program built against a later header may pass more than we know, so long as it is zero. */
static bool copy_options(tw_client_options *copy, const void *options, size_t size, error *problem)
{
    if (!options)
        return error_fail(problem, "no options were given");
    memcpy(copy, options, size < sizeof *copy ? size : sizeof *copy);
    for (size_t i = sizeof *copy; i < size; i++)
        if (((const char *)options)[i])
            return error_fail(problem, "an option is set that this library is too old to know");
    return true;
}

static bool copy_name(char copy[TW_MAX_NAME + 1], const char *name, const char *whose,
                      error *problem)
{
    size_t length = name ? strlen(name) : 0;
    if (length > TW_MAX_NAME || text_valid_length(name, length) != length)
        return error_fail(problem, "the %s name must be UTF-8 of at most %d bytes", whose,
                          TW_MAX_NAME);
    if (name)
        memcpy(copy, name, length + 1);
    return true;
}

static bool read_address(transport *self, const char *text, error *problem)
{
    if (!text)
        return error_fail(problem, "no address was given");
    if (address_parse(text, WIRE_DEFAULT_PORT, &self->server, problem)) {
        if (self->server.port)
            return true;
        error_set(problem, "no server listens on port 0");
    }
    char shown[100];
    text_copy_printable(shown, sizeof shown, text, strlen(text));
    return error_fail(problem, "bad address '%s': %s", shown, problem->text);
}

static bool simulate_network(transport *self, const tw_client_options *options, error *problem)
{
    if (!(options->loss_percent >= 0 && options->loss_percent <= 100))
        return error_fail(problem, "loss_percent must be from 0 to 100");
    if (options->latency_ms > MAX_SIMULATED_MS || options->jitter_ms > MAX_SIMULATED_MS)
        return error_fail(problem, "latency_ms and jitter_ms must be at most %d", MAX_SIMULATED_MS);
    if (!options->latency_ms && !options->jitter_ms && options->loss_percent == 0)
        return true;

    link_conditions each_way = { .delay_us = options->latency_ms * 1000 / 2,
                                 .jitter_us = options->jitter_ms * 1000 / 2,
                                 .loss = options->loss_percent / 100 };
    self->up = link_create(&each_way, options->seed);
    self->down = link_create(&each_way, ~options->seed);
    return (self->up && self->down) || error_fail(problem, "out of memory");
}

static bool open_socket(transport *self, error *problem)
{
    /* On Windows this counts its callers, and elsewhere it does nothing. */
    if (enet_initialize() != 0)
        return error_fail(problem, "cannot start the system's networking");
    self->host = enet_host_create(NULL, 1, WIRE_CHANNELS, 0, 0);
    if (!self->host) {
        enet_deinitialize();
        return error_fail(problem, "cannot open a socket: out of descriptors or memory");
    }
    self->host->maximumPacketSize = WIRE_MAX_FROM_SERVER;
    self->host->maximumWaitingData = 4 * WIRE_MAX_FROM_SERVER;
    return true;
}

static bool dial(transport *self, error *problem)
{
    ENetAddress resolved;
    if (!carrier_resolve(&self->server, &resolved, problem))
        return false;
    self->peer = enet_host_connect(self->host, &resolved, WIRE_CHANNELS, 0);
    if (!self->peer)
        return error_fail(problem, "out of memory");
    carrier_outwait(self->peer, self->timeout_ms);
    return true;
}

static void hang_up(transport *self)
{
    if (self->peer)
        enet_peer_disconnect_now(self->peer, 0);
    self->peer = NULL;
}

tw_client *tw_client_connect_sized(const tw_client_options *options, size_t size)
{
    error problem;
    tw_client_options known = { 0 };
    bool understood = copy_options(&known, options, size, &problem);

    transport *self = calloc(1, sizeof *self);
    tw_client *client = self ? client_create(&known, self) : NULL;
    if (!client) {
        free(self);
        return NULL;
    }
    self->client = client;
    self->timeout_ms = known.timeout_ms ? known.timeout_ms : DEFAULT_TIMEOUT_MS;
    if (client_state(client) == TW_CLOSED)
        return client;

    self->greeting = (hello){ .version = WIRE_VERSION, .verify = known.verify != 0 };
    if (!understood || !copy_name(self->greeting.session, known.session, "session's", &problem) ||
        !copy_name(self->greeting.name, known.name, "player's", &problem) ||
        !read_address(self, known.address, &problem) || !simulate_network(self, &known, &problem) ||
        !open_socket(self, &problem) || !dial(self, &problem))
        client_close(client, problem.text);
    return client;
}

void tw_client_destroy(tw_client *client)
{
    if (!client)
        return;
    transport *self = client_transport(client);
    hang_up(self);
    if (self->host) {
        enet_host_destroy(self->host);
        enet_deinitialize();
    }
    link_destroy(self->up);
    link_destroy(self->down);
    mailbag_free(&self->outbox);
    free(self);
    client_free(client);
}

/* Receiving. */

static void deliver(transport *self, const letter *item)
{
    if (client_state(self->client) == TW_CLOSED)
        return;
    self->heard_us = self->now_us;
    if (item->kind == LETTER_CLOSE)
        client_close(self->client, "the server ended the connection without a reason");
    else
        client_receive(self->client, item);
}

/* A disconnect also crosses the simulated network, or it would overtake the server's goodbye. */
static void arrive(transport *self, const letter *item)
{
    if (!self->down)
        deliver(self, item);
    else if (!link_send(self->down, item))
        client_close(self->client, "out of memory");
}

static void handle_event(void *context, const ENetEvent *event)
{
    transport *self = context;
    letter item = { .kind = LETTER_CLOSE, .time_us = self->now_us };
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        carrier_tune(event->peer);
        self->answered = true;
        self->heard_us = self->now_us;
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        self->peer = NULL;
        if (self->answered)
            arrive(self, &item);
    } else if (carrier_read(event, &item)) {
        arrive(self, &item);
    } else {
        client_close(self->client, "the server sent a packet on the wrong channel");
    }
}

static void receive(transport *self)
{
    carrier_round round = carrier_service(self->host, handle_event, self);
    self->more_to_read = round.unfinished && round.datagrams;

    letter item;
    while (self->down && link_receive(self->down, self->now_us, &item))
        deliver(self, &item);
}

/* Sending. */

static void transmit(transport *self, const letter *item)
{
    /* Once the server has begun to disconnect, its reason matters more than ours. */
    if (!self->peer || self->peer->state != ENET_PEER_STATE_CONNECTED)
        return;
    if (carrier_send(self->peer, item))
        enet_host_flush(self->host);
    else if (item->kind == LETTER_RELIABLE)
        client_close(self->client, "cannot send to the server: out of memory");
}

static void post_hello(transport *self)
{
    message_writer writer = { 0 };
    hello_write(&writer, &self->greeting);
    letter item = { .kind = LETTER_RELIABLE,
                    .data = writer.bytes.items,
                    .size = writer.bytes.count };
    if (writer.out_of_memory || !mailbag_post(&self->outbox, &item))
        client_close(self->client, "out of memory");
    message_writer_free(&writer);
    self->greeted = true;
}

static void send_letters(transport *self)
{
    mailbag_clear(&self->outbox);
    if (!self->greeted)
        post_hello(self);
    client_send(self->client, self->now_us, &self->outbox);

    letter item;
    for (size_t cursor = 0; mailbag_next(&self->outbox, &cursor, &item);) {
        item.time_us = self->now_us;
        if (!self->up)
            transmit(self, &item);
        else if (!link_send(self->up, &item))
            client_close(self->client, "out of memory");
    }
    while (self->up && link_receive(self->up, self->now_us, &item))
        transmit(self, &item);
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

static uint64_t silence_deadline_us(const transport *self)
{
    return self->heard_us + (uint64_t)self->timeout_ms * 1000;
}

static void give_up(transport *self)
{
    error reason;
    error_set(&reason,
              self->answered ? "the server at %.100s:%u has been silent for %g s"
                             : "cannot reach a server at %.100s:%u: no answer in %g s",
              self->server.host, self->server.port, self->timeout_ms / 1000.0);
    client_close(self->client, reason.text);
}

uint32_t tw_client_poll(tw_client *client, double now_seconds)
{
    transport *self = client_transport(client);
    advance_clock(self, now_seconds);
    client_begin_poll(client);

    /* Even when closed, since a socket that stayed readable would keep a sleeper awake. */
    if (self->host)
        receive(self);
    if (client_state(client) != TW_CLOSED && self->now_us >= silence_deadline_us(self))
        give_up(self);
    if (client_state(client) != TW_CLOSED && self->answered)
        send_letters(self);
    if (client_state(client) == TW_CLOSED)
        hang_up(self);
    return client_state(client);
}

int64_t tw_client_socket(const tw_client *client)
{
    const transport *self = client_transport(client);
    return self->host ? (int64_t)self->host->socket : -1;
}

static uint64_t earlier(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static uint64_t next_poll_us(const transport *self)
{
    enum tw_client_state state = client_state(self->client);
    if (self->more_to_read)
        return self->now_us;
    if (state == TW_CLOSED)
        return self->now_us + PLAYING_POLL_US;

    uint64_t due_us = self->now_us + (state == TW_CONNECTING ? JOINING_POLL_US : PLAYING_POLL_US);
    if (self->up)
        due_us = earlier(due_us, earlier(link_next_due_us(self->up), link_next_due_us(self->down)));
    return earlier(due_us, silence_deadline_us(self));
}

double tw_client_next_poll_seconds(const tw_client *client)
{
    const transport *self = client_transport(client);
    if (!self->polled)
        return 0;
    /* A microsecond more, so that rounding never wakes the caller too soon. */
    return self->first_poll_seconds + (double)(next_poll_us(self) + 1) / 1e6;
}
