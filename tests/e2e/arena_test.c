/* The real daemon hosting arena for the real bot, over UDP on loopback. */
#include "common/base/random.h"
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/raw_client.h"

#include <signal.h>

static process server, bot;

static void expect_clean_run(int clients)
{
    int status = process_wait(&bot);
    cr_assert_eq(status, 0, "%s", process_log(&bot));
    cr_assert_eq(reported(&bot, "connected"), clients);
    cr_assert_eq(reported(&bot, "dropped"), 0);
    cr_assert_eq(reported(&bot, "mismatches"), 0);
    cr_assert_geq(reported(&bot, "verified"), clients);
    cr_assert_gt(reported(&bot, "entities_mean"), 1);
}

Test(arena, a_hundred_clients_on_a_bad_network_all_keep_correct_mirrors)
{
    START_DAEMON(&server, "--seed", "1");
    START(&bot, "tickwire-bot", server.address, "--clients", "100", "--latency", "30-150", "--loss",
          "5", "--verify", "--duration", "4", "--json");
    expect_clean_run(100);
    cr_assert_lt(reported(&bot, "late_inputs_percent"), 100);
    process_stop(&server);
}

Test(arena, clients_spread_over_sessions_all_keep_correct_mirrors)
{
    START_DAEMON(&server, "--seed", "1");
    START(&bot, "tickwire-bot", server.address, "--clients", "12", "--sessions", "4", "--verify",
          "--duration", "2.5", "--json");
    expect_clean_run(12);
    process_stop(&server);
    assert_contains(process_log(&server), "session bots-4 ended");
}

Test(arena, an_unreachable_server_is_named)
{
    /* Stopped rather than gone, so that nothing else can take its port meanwhile. */
    START_DAEMON(&server, "--seed", "1");
    kill(server.pid, SIGSTOP);
    START(&bot, "tickwire-bot", server.address, "--clients", "3", "--timeout", "0.3");
    process_expect_failure(&bot, 1, "cannot reach a server at 127.0.0.1:");
    kill(server.pid, SIGCONT);
    process_stop(&server);
}

Test(arena, a_full_server_is_named)
{
    START_DAEMON(&server, "--max-players", "1");
    player_join(server.address, NULL, "first");
    START(&bot, "tickwire-bot", server.address, "--clients", "3", "--duration", "0.1");
    process_expect_failure(&bot, 1, "the server is full");
    players_leave();
    process_stop(&server);
}

Test(arena, a_shutdown_is_named)
{
    START_DAEMON(&server, "--seed", "1");
    START(&bot, "tickwire-bot", server.address, "--clients", "1", "--duration", "20");
    process_await_log(&server, "joined");
    process_stop(&server);
    process_expect_failure(&bot, 1, "the server is shutting down");
}

static void connect_client(raw_client *client)
{
    raw_connect(client, server.port);
    AWAIT(client->connected, (raw_poll(client), players_poll()));
}

Test(arena, a_wrong_protocol_version_is_named_to_both_ends)
{
    START_DAEMON(&server, "--seed", "1");
    raw_client client = { 0 };
    connect_client(&client);
    raw_send_version(&client, 999);
    AWAIT(client.disconnected, raw_poll(&client));
    assert_contains(client.goodbye.text, "the client speaks protocol version 999");
    assert_contains(process_log(&server), client.goodbye.text);
    raw_free(&client);
    process_stop(&server);
}

static void send_random_bytes(raw_client *client, bool reliably, uint64_t *random)
{
    uint8_t bytes[200];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(random);
    (reliably ? raw_send_reliable : raw_send_unreliable)(client, bytes,
                                                         1 + random_below(random, sizeof bytes));
}

Test(arena, malformed_packets_disconnect_only_their_sender)
{
    START_DAEMON(&server, "--seed", "1");
    tw_client *good_client =
        player_connect(&(tw_client_options){ .address = server.address, .verify = 1 });
    expect_ticks(good_client, 1);

    uint64_t random = 1;
    for (int round = 0; round < 8; round++) {
        raw_client bad_client = { 0 };
        connect_client(&bad_client);
        raw_begin_handshake(&bad_client, "");
        AWAIT(bad_client.unsequenced_count, (raw_poll(&bad_client), players_poll()));
        raw_send_datagram(&bad_client, random_below(&random, 8000));
        for (int i = 0; i < 20; i++)
            send_random_bytes(&bad_client, round % 2, &random);
        AWAIT(bad_client.disconnected, (raw_poll(&bad_client), players_poll()));
        cr_assert_str_not_empty(bad_client.goodbye.text);
        raw_free(&bad_client);
    }

    const tw_client_status *status = tw_client_get_status(good_client);
    uint64_t verified = status->verified;
    AWAIT(status->verified > verified,
          (players_poll(), status = tw_client_get_status(good_client)));
    expect_ticks(good_client, 1);
    cr_assert_eq(tw_client_get_status(good_client)->mismatches, 0);
    players_leave();
    process_stop(&server);
}
