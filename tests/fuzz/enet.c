/* Raw datagrams for both of our ENet endpoints, which are connected to each other. Whatever comes,
 * they must stay within their limits, and send only datagrams that parse. */
#include "protocol/enet/enet_acceptor.h"
#include "protocol/enet/enet_incoming.h"
#include "tests/fuzz/script.h"

enum verb { TO_SERVER, TO_CLIENT, FROM_STRANGER, SEND, CLOSE, CONNECT, DELIVER, LOSE, WAIT, VERBS };
enum { SERVER, CLIENT, MAX_MESSAGE = 20000, MAX_EARLY = 4000, MAX_QUEUED = 1 << 18 };

#define PATH (&(net_path){ .remote = NET_ADDRESS_V4(192, 0, 2, 1) })

typedef struct pair {
    enet_acceptor server;
    enet_endpoint client;
    transport_peer *peers[2];
    message_batch in_flight; /* `connection` is the recipient */
    uint32_t received;
} pair;

static pair both;

static uint32_t side_of(const void *endpoint)
{
    return endpoint == &both.client ? CLIENT : SERVER;
}

static void transmit(void *context, const net_path *path, const uint8_t *bytes, size_t size)
{
    (void)path;
    enet_reader reader = { bytes, size };
    REQUIRE(size <= DATAGRAM_MAX_SENT && enet_read_header(&reader, &(enet_header){ 0 }));
    while (reader.left)
        REQUIRE(enet_read_command(&reader, &(enet_command){ 0 }));
    REQUIRE(message_batch_add(&both.in_flight,
                              &(message){ MESSAGE_UNRELIABLE, !side_of(context), 0, bytes, size }));
}

static void on_opened(void *context, transport_peer *peer)
{
    both.peers[side_of(context)] = peer;
}

static void on_closed(void *context, transport_peer *peer)
{
    if (both.peers[side_of(context)] == peer)
        both.peers[side_of(context)] = NULL;
}

static void close_peer(transport_peer *peer, transport_close_mode mode)
{
    on_closed(peer->via, peer);
    enet_endpoint_close(peer, mode);
}

/* Some messages make the listener close, which it may do in any call. */
static void on_received(void *context, transport_peer *peer, const message *item)
{
    (void)context;
    static uint8_t copy[MAX_MESSAGE];
    REQUIRE(item->size <= MAX_MESSAGE);
    if (item->size && *(const uint8_t *)item->data > 252)
        close_peer(peer, *(const uint8_t *)item->data - 253);
    memcpy(copy, item->data, item->size);
    both.received++;
}

static void on_violated(void *context, transport_peer *peer, const char *reason)
{
    (void)context, (void)reason;
    close_peer(peer, TRANSPORT_DRAIN);
}

static void receive(uint32_t side, const void *bytes, size_t size)
{
    if (size > DATAGRAM_MAX_RECEIVED)
        return;
    if (side == SERVER)
        enet_acceptor_receive(&both.server, PATH, bytes, size);
    else
        enet_client_receive(&both.client, PATH, bytes, size);
}

static void settle(enet_endpoint *endpoint, uint32_t elapsed_ms)
{
    endpoint->now_ms += elapsed_ms;
    enet_endpoint_run_timers(endpoint);
    enet_endpoint_flush(endpoint);
    for (const enet_link *link = endpoint->links; link < endpoint->links + endpoint->used; link++)
        REQUIRE(link->in.early_bytes <= MAX_EARLY && link->in.partial.count <= MAX_MESSAGE &&
                link->out.in_flight_bytes <= ENET_WINDOW_BYTES);
}

static void deliver(bool loses)
{
    message_batch arriving = both.in_flight;
    both.in_flight = (message_batch){ 0 };
    message item;
    for (size_t cursor = 0; !loses && message_batch_next(&arriving, &cursor, &item);)
        receive(item.connection, item.data, item.size);
    message_batch_free(&arriving);
}

static void execute(void *context, const command *next)
{
    (void)context;
    static const uint8_t zeros[MAX_MESSAGE];
    transport_peer *peer = both.peers[command_byte(next, 0) % 2];
    uint8_t number = command_byte(next, 1);
    if (next->verb == TO_SERVER || next->verb == TO_CLIENT)
        receive(next->verb, next->data, next->size);
    else if (next->verb == FROM_STRANGER && next->size <= DATAGRAM_MAX_RECEIVED)
        enet_acceptor_receive(&both.server, &(net_path){ 0 }, next->data, next->size);
    else if (next->verb == SEND && peer && peer->queued_bytes < MAX_QUEUED)
        REQUIRE(enet_endpoint_send(peer, &(message){ number ? MESSAGE_RELIABLE : MESSAGE_UNRELIABLE,
                                                     .data = zeros, (size_t)number * 50 }));
    else if (next->verb == CLOSE && peer)
        close_peer(peer, number % 3);
    else if (next->verb == CONNECT)
        enet_endpoint_connect(&both.client, &PATH->remote, number);
    else if (next->verb == DELIVER || next->verb == LOSE)
        deliver(next->verb == LOSE);
    settle(&both.server.endpoint, next->verb == WAIT ? 20U * number : 1);
    settle(&both.client, next->verb == WAIT ? 20U * number : 1);
}

static enet_endpoint describe(enet_endpoint *self)
{
    return (enet_endpoint){ .base.listener = { self, on_opened, on_received, on_closed,
                                               side_of(self) == SERVER ? on_violated : NULL },
                            .capacity = 2,
                            .timeout_ms = 3000,
                            .max_message_bytes = MAX_MESSAGE,
                            .max_early_bytes = MAX_EARLY,
                            .transmit = transmit,
                            .now_ms = 1000 };
}

static void start(void)
{
    both = (pair){ { describe(&both.server.endpoint), 2, .handshake_timeout_ms = 3000 },
                   .client = describe(&both.client) };
    REQUIRE(enet_acceptor_init(&both.server) && enet_endpoint_init(&both.client));
}

static void stop(void)
{
    REQUIRE(both.server.by_address.count == both.server.endpoint.count);
    enet_acceptor_free(&both.server);
    enet_endpoint_free(&both.client);
    message_batch_free(&both.in_flight);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    start();
    script_run(data, size, VERBS, execute, NULL);
    target_accepted += both.received >= 4;
    stop();
    return 0;
}

/* Seeds. */

static void record(script *seed, uint8_t verb, const void *data, size_t size)
{
    script_add(seed, verb, data, size);
    execute(NULL, &(command){ verb, (uint8_t *)data, .size = size });
}

/* As raw bytes, which the fuzzer can change. */
static void record_deliveries(script *seed)
{
    message_batch sent = { 0 };
    message item;
    REQUIRE(message_batch_move(&sent, &both.in_flight));
    for (size_t cursor = 0; message_batch_next(&sent, &cursor, &item);)
        record(seed, (uint8_t)item.connection, item.data, item.size);
    message_batch_free(&sent);
}

void target_make_seeds(seed_sink *emit)
{
    for (uint8_t length = 1; length < 100; length += 29) {
        script seed = { 0 };
        start();
        record(&seed, CONNECT, (uint8_t[]){ CLIENT, length }, 2);
        for (int i = 0; i < 3; i++)
            record_deliveries(&seed);
        for (uint8_t i = 0; i < 4; i++)
            record(&seed, SEND, (uint8_t[]){ i % 2, i < 2 ? length : 0 }, 2);
        record_deliveries(&seed);
        record(&seed, CLOSE, (uint8_t[]){ SERVER, length % 3 }, 2);
        for (int i = 0; i < 3; i++)
            record_deliveries(&seed);
        stop();
        script_emit(&seed, emit);
    }
}
