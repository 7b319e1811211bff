#include "tests/net/fixture.h"

#include "common/cli/log.h"

net_fixture fixture;

static void *admit(void *context, const admission *request, error *refusal)
{
    if (fixture.refusal) {
        error_set(refusal, "%s", fixture.refusal);
        return NULL;
    }
    fixture.last_admitted = *request;
    fixture.admitted++;
    return context;
}

static bool deliver(void *owner, const message *received)
{
    net_fixture *self = owner;
    self->messages[received->kind]++;
    return true;
}

void fixture_start(connections_config config)
{
    log_set_level(LOG_WARNING);
    config.admit = admit;
    config.deliver = deliver;
    config.context = &fixture;
    config.max_clients = config.max_clients ? config.max_clients : 8;
    config.handshake_timeout_ms = config.handshake_timeout_ms ? config.handshake_timeout_ms : 60000;
    config.idle_timeout_ms = config.idle_timeout_ms ? config.idle_timeout_ms : 60000;

    error problem;
    cr_assert_eq(uv_loop_init(&fixture.loop), 0);
    fixture.server = net_open(&fixture.loop, &(host_port){ "127.0.0.1", 0 }, &config,
                              fixture.state_dir, &problem);
    cr_assert_not_null(fixture.server, "%s", problem.text);
    fixture.port = net_statistics(fixture.server).port;
}

void fixture_stop(void)
{
    if (fixture.server)
        net_close(fixture.server, "the test is over");
    AWAIT(!uv_loop_alive(&fixture.loop), run_all());
    /* Criterion ignores its own assertions once the test's body has ended, but not an abort. */
    uint32_t ended = fixture.messages[MESSAGE_CLOSE] + fixture.messages[MESSAGE_LOST];
    if (uv_loop_close(&fixture.loop) != 0 || ended != fixture.admitted) {
        log_error(
            "a handle was left open, or a connection did not end with exactly one close message");
        abort();
    }
    for (size_t i = 0; i < COUNT_OF(fixture.clients); i++)
        raw_free(&fixture.clients[i]);
}

void run_server(void)
{
    uv_run(&fixture.loop, UV_RUN_NOWAIT);
}

void run_all(void)
{
    for (size_t i = 0; i < COUNT_OF(fixture.clients); i++)
        if (fixture.clients[i].host)
            raw_poll(&fixture.clients[i]);
    run_server();
}

void connect_client(raw_client *client)
{
    raw_connect(client, fixture.port);
    AWAIT(client->connected, run_all());
}

uint32_t join(raw_client *client)
{
    connect_client(client);
    raw_begin_handshake(client, "");
    AWAIT(client->has_token || client->disconnected, run_all());
    cr_assert(client->has_token, "%s", client->goodbye.text);
    return fixture.last_admitted.connection;
}

void send_connects(const char *from, size_t count)
{
    ENetAddress local = { 0 }, server = { .port = fixture.port };
    enet_address_set_host_ip(&local, from);
    enet_address_set_host_ip(&server, "127.0.0.1");
    ENetHost *host = enet_host_create(&local, count, 0, 0, 0);
    for (size_t i = 0; i < count; i++)
        enet_host_connect(host, &server, WIRE_CHANNELS, 0);
    enet_host_flush(host);
    enet_host_destroy(host);
}

void server_send(uint32_t connection, message_kind kind, size_t size)
{
    static char zeros[WIRE_MAX_FROM_SERVER + 1];
    message_batch outbox = { 0 };
    cr_assert(message_batch_add(&outbox, &(message){ kind, connection, 0, zeros, size }));
    net_send(fixture.server, &outbox);
    net_flush(fixture.server);
    message_batch_free(&outbox);
}

void expect_goodbye(raw_client *client, const char *reason)
{
    AWAIT(client->disconnected, run_all());
    assert_contains(client->goodbye.text, reason);
}

void expect_alive(raw_client *client, uint32_t connection)
{
    uint32_t up = fixture.messages[MESSAGE_RELIABLE];
    uint32_t down = client->reliable_count;
    raw_send_reliable(client, NULL, 1);
    server_send(connection, MESSAGE_RELIABLE, 1);
    AWAIT(fixture.messages[MESSAGE_RELIABLE] > up && client->reliable_count > down, run_all());
    cr_assert_str_empty(client->goodbye.text);
}
