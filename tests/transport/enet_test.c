/* Our implementation of ENet against itself. tests/net runs it against the ENet library. */
#include "common/base/random.h"
#include "protocol/wire/wire.h"
#include "tests/transport/enet_network.h"

#include <criterion/criterion.h>

#define RUN_UNTIL(condition, limit_ms)                                              \
    for (uint64_t end_ = network.now_ms + (limit_ms); !(condition); network_step()) \
        if (network.now_ms > end_)                                                  \
    cr_assert_fail("never happened: %s", #condition)

#define SOME_ADDRESS NET_ADDRESS_V4(198, 51, 100, 7)

/* What the listeners of one end have heard. Each reliable message is filled from its number. */
typedef struct end {
    transport_peer *peer; /* the newest */
    uint32_t opened, closed, sent, reliable, unreliable;
    size_t (*size_of)(uint32_t number);
} end;

static end server, client;
static uint8_t expected[WIRE_MAX_FROM_SERVER];

static size_t fill(const end *self, uint32_t number)
{
    size_t size = self->size_of(number);
    for (size_t i = 0; i < size; i++)
        expected[i] = (uint8_t)(number + i + i / 251);
    return size;
}

static void on_opened(void *context, transport_peer *peer)
{
    end *self = context;
    self->peer = peer;
    self->opened++;
}

static void on_received(void *context, transport_peer *peer, const message *item)
{
    (void)peer;
    end *self = context;
    if (item->kind == MESSAGE_UNRELIABLE)
        self->unreliable++;
    else if (item->size != fill(self, self->reliable++) ||
             memcmp(item->data, expected, item->size) != 0)
        cr_assert_fail("message %u is not what was sent", self->reliable - 1);
}

static void on_closed(void *context, transport_peer *peer)
{
    (void)peer;
    ((end *)context)->closed++;
}

static void start(link_conditions each_way, uint32_t capacity)
{
    network_start(each_way, capacity);
    network.server.endpoint.base.listener =
        (transport_listener){ &server, on_opened, on_received, .closed = on_closed };
}

static void dial(net_address from)
{
    transport *via = network_add_client(from);
    via->listener = (transport_listener){ &client, on_opened, on_received, .closed = on_closed };
    via->ops->connect(via);
}

static void run_for(uint32_t duration_ms)
{
    for (uint32_t i = 0; i < duration_ms; i++)
        network_step();
}

static void open_pair(link_conditions each_way, size_t (*size_of)(uint32_t number))
{
    start(each_way, 1);
    server.size_of = client.size_of = size_of;
    dial(SOME_ADDRESS);
    RUN_UNTIL(client.opened, 10000);
    enet_endpoint_send(client.peer, &(message){ .kind = MESSAGE_UNRELIABLE });
    RUN_UNTIL(server.opened, 10000);
}

static void send_next(end *self, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!enet_endpoint_send(self->peer, &(message){ MESSAGE_RELIABLE, .data = expected,
                                                        .size = fill(self, self->sent++) }))
            cr_assert_fail("out of memory");
}

TestSuite(own_enet, .fini = network_stop);

/* Delivery. */

/* Many are near the size at which a message is cut into fragments. */
static size_t mixed_size(uint32_t number)
{
    return number == 50 ? WIRE_MAX_FROM_SERVER
           : number % 2 ? 1140 + number % 70
                        : random_mix(number) % 5000;
}

static size_t tiny_size(uint32_t number)
{
    return number % 3;
}

static size_t full_size(uint32_t number)
{
    (void)number;
    return 1000;
}

Test(own_enet, messages_of_any_size_arrive_whole_and_in_order_on_a_bad_link)
{
    open_pair((link_conditions){ 40000, 30000, .loss = 0.2, .duplication = 0.1 }, mixed_size);
    send_next(&server, 300);
    send_next(&client, 300);
    RUN_UNTIL(client.reliable == 300 && server.reliable == 300, 120000);
    RUN_UNTIL(!client.peer->queued_bytes && !server.peer->queued_bytes, 10000);
    cr_assert_eq(network.largest_datagram, 1200);
}

Test(own_enet, sequence_numbers_wrap)
{
    open_pair((link_conditions){ 5000, .loss = 0.05 }, tiny_size);
    send_next(&server, 70000);
    RUN_UNTIL(client.reliable == 70000, 60000);
}

Test(own_enet, a_long_but_clean_link_needs_few_resends)
{
    open_pair((link_conditions){ .delay_us = 400000 }, full_size);
    send_next(&server, 1000);
    RUN_UNTIL(client.reliable == 1000, 30000);
    cr_assert_lt(network.bytes_down, 1000 * 1250);
}

static bool is_first_message(const uint8_t *bytes, size_t size)
{
    enet_reader reader = { bytes, size };
    enet_command first;
    return enet_read_header(&reader, &(enet_header){ 0 }) && enet_read_command(&reader, &first) &&
           first.kind == ENET_RELIABLE && first.sequence == 1;
}

Test(own_enet, a_missing_message_holds_bounded_memory_and_no_unreliable_message)
{
    enum { LIMIT = 16 * 1024 };
    open_pair((link_conditions){ .delay_us = 10000 }, full_size);
    network.server.endpoint.max_early_bytes = LIMIT;
    network.loses = is_first_message;
    send_next(&client, 60);
    run_for(500);
    enet_endpoint_send(client.peer, &(message){ .kind = MESSAGE_UNRELIABLE });
    RUN_UNTIL(server.unreliable == 2, 100);
    size_t held = ((enet_link *)server.peer)->in.early_bytes;
    cr_assert(!server.reliable && held > LIMIT / 2 && held <= LIMIT);

    network.loses = NULL;
    RUN_UNTIL(server.reliable == 60, 5000);
}

/* Closing. */

Test(own_enet, a_drain_delivers_what_is_queued_and_then_disconnects)
{
    open_pair((link_conditions){ .delay_us = 10000 }, full_size);
    send_next(&server, 200);
    transport_close(server.peer, TRANSPORT_DRAIN);
    RUN_UNTIL(client.closed, 2000);
    cr_assert(client.reliable == 200 && !server.closed && !network.server.endpoint.count);
}

Test(own_enet, a_link_that_is_never_acknowledged_ends_after_twice_the_timeout)
{
    open_pair((link_conditions){ 0 }, full_size);
    link_set_conditions(network.down, &(link_conditions){ .loss = 1 });
    send_next(&server, 1);
    run_for(19900);
    cr_assert(!server.closed && network.bytes_down < 40 * 1000, "it must back off");
    RUN_UNTIL(server.closed, 200);
}

/* Accepting. */

Test(own_enet, a_server_holds_more_links_than_there_are_peer_ids)
{
    enum { CLIENTS = 5000 };
    start((link_conditions){ 0 }, CLIENTS);
    for (int i = 0; i < CLIENTS + 1; i++) {
        dial(SOME_ADDRESS);
        if (i % 100 == 0)
            run_for(3);
    }
    run_for(3);
    cr_assert_eq(server.opened, CLIENTS);
}

static net_address ipv6(uint8_t network_number, uint8_t host)
{
    return (net_address){ .ip = { 0x20, 0x01, 0x0d, 0xb8, [7] = network_number, [15] = host } };
}

Test(own_enet, the_limit_for_an_address_covers_its_whole_64_bit_prefix)
{
    start((link_conditions){ 0 }, 10);
    network.server.max_per_address = 2;
    for (uint8_t host = 1; host <= 3; host++)
        dial(ipv6(1, host));
    run_for(500);
    cr_assert_eq(server.opened, 2);
    dial(ipv6(2, 1));
    RUN_UNTIL(server.opened == 3, 500);
}

static void send_forged_connect(uint64_t random)
{
    uint8_t bytes[ENET_HEADER_BYTES + ENET_MAX_COMMAND_BYTES];
    size_t size = enet_write_header(bytes, &(enet_header){ ENET_NO_PEER, .has_time = true });
    enet_write_command(bytes + size,
                       &(enet_command){ ENET_CONNECT, .terms.connect_id = (uint32_t)random });
    net_path path = { .remote.port = UINT16_MAX };
    le_store_64(path.remote.ip, random);
    enet_acceptor_receive(&network.server, &path, bytes, sizeof bytes);
}

Test(own_enet, a_flood_of_forged_connects_takes_no_link_and_is_barely_amplified)
{
    enum { PER_MS = 50, DURATION_MS = 1000 };
    start((link_conditions){ .delay_us = 25000 }, 20);
    for (int ms = 0; ms < DURATION_MS; ms++) {
        for (int i = 0; i < PER_MS; i++)
            send_forged_connect(random_next(&network.random));
        if (ms % 40 == 0 && network.client_count < 20)
            dial(SOME_ADDRESS);
        network_step();
    }
    cr_assert_eq(server.opened, 20);
    cr_assert_eq(network.server.endpoint.count, server.opened);
    run_for(2000);
    cr_assert_lt(network.bytes_down, 57 * PER_MS * DURATION_MS);
}
