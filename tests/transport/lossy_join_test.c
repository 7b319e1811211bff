/* The whole handshake over ENet, while a fifth of all datagrams are lost. */
#include "client_lib/connection/poll.h"
#include "server/connection/connections.h"
#include "tests/transport/enet_network.h"

#include <criterion/criterion.h>

enum { CLIENTS = 100, FRAME_MS = 16 };

static message_batch outbox;

/* The session answers with a goodbye, which travels as a welcome would. */
static void *admit(void *context, const admission *request, error *refusal)
{
    (void)refusal;
    control_writer writer = { 0 };
    goodbye_write(&writer, &(error){ .text = "admitted" });
    message answer = control_as_message(&writer);
    answer.connection = request->connection;
    cr_assert(message_batch_add(&outbox, &answer));
    control_writer_free(&writer);
    return context;
}

static bool deliver(void *owner, const message *item)
{
    (void)owner, (void)item;
    return true;
}

static bool open_client(void *context, const connection_options *options, transport **opened,
                        error *problem)
{
    (void)context, (void)options, (void)problem;
    *opened = network_add_client(NET_ADDRESS_V4(198, 51, 100, 7));
    return true;
}

static uint32_t run_for(uint32_t duration_ms, connections *server, tw_client **clients)
{
    uint32_t admitted = 0;
    for (uint32_t ms = 1; ms <= duration_ms; ms++) {
        connections_set_time(server, network.now_ms * 1000, 0);
        network_step();
        if (ms % FRAME_MS)
            continue;
        connections_send(server, &outbox);
        message_batch_clear(&outbox);
        connections_sweep(server);
        admitted = 0;
        for (size_t i = 0; i < CLIENTS; i++)
            admitted += tw_client_poll(clients[i], (double)network.now_ms / 1000) == TW_CLOSED &&
                        strcmp(tw_client_error(clients[i]), "admitted") == 0;
    }
    return admitted;
}

Test(lossy_join, every_client_joins_and_nine_in_ten_within_two_seconds)
{
    network_start((link_conditions){ .delay_us = 50000, .loss = 0.2 }, CLIENTS + CONNECTION_SPARES);
    connections *server = connections_create(
        &(connections_config){ CLIENTS, 5000, 10000, .context = &outbox, admit, deliver },
        &(error){ 0 });
    network.server.endpoint.base.listener = connections_listener(server);
    tw_client *clients[CLIENTS];
    for (size_t i = 0; i < CLIENTS; i++)
        clients[i] = client_connect(&(tw_client_options){ .address = "server" },
                                    sizeof(tw_client_options), open_client, NULL);

    cr_expect_geq(run_for(2000, server, clients), CLIENTS * 9 / 10);
    cr_expect_eq(run_for(3000, server, clients), CLIENTS);

    for (size_t i = 0; i < CLIENTS; i++)
        tw_client_destroy(clients[i]);
    connections_destroy(server);
    message_batch_free(&outbox);
    network_stop();
}
