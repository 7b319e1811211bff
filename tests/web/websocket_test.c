/* Real clients on the bot's WebSocket transport, against the real daemon. */
#include "client_lib/connection/connection.h"
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"
#include "tests/support/scratch.h"
#include "tests/web/certificate_files.h"
#include "tools/bot/target/target.h"

#include <signal.h>

static process server, ctl;
static bot_target target;

#define START_WEB(...) (START_DAEMON(&server, "--web", "127.0.0.1:0", __VA_ARGS__), aim_at_server())
#define WITH_TLS "--web-cert-file", "cert.pem", "--web-key-file", "key.pem"

static void aim_at_server(void)
{
    char url[64];
    error problem;
    snprintf(url, sizeof url, "%s://%s", strstr(process_log(&server), "https:") ? "wss" : "ws",
             server.web);
    target_release(&target);
    target.ca_file = "cert.pem";
    cr_assert(target_parse(&target, url, &problem) && target_prepare(&target, &problem), "%s",
              problem.text);
}

static void start(void)
{
    scratch_enter();
    certificate_files_write("cert.pem", "key.pem");
}

static void finish(void)
{
    target_release(&target);
    scratch_remove();
}

TestSuite(websocket, .init = start, .fini = finish);

static tw_client *connect_with(tw_client_options options)
{
    options.address = target.address;
    return target_connect(&target, &options);
}

static tw_client *join_with(tw_client_options options)
{
    tw_client *client = connect_with(options);
    expect_ticks(client, 1);
    return client;
}

static const char *list_players(void)
{
    START(&ctl, "tickwire-ctl", "--admin", server.admin, "players");
    return process_expect_success(&ctl);
}

Test(websocket, both_transports_share_a_session_and_are_told_of_a_shutdown)
{
    START_WEB("--seed", "1");
    tw_client *native = player_join(server.address, NULL, "native");
    tw_client *browser = join_with((tw_client_options){ .name = "browser", .verify = true });
    AWAIT(tw_client_get_status(browser)->verified, expect_ticks(browser, 1));
    cr_assert_eq(tw_client_get_status(browser)->mismatches, 0);
    assert_contains(list_players(), " native   yes        yes     enet ");
    assert_contains(ctl.text, " browser  yes        yes     websocket ");

    kill(server.pid, SIGTERM);
    expect_closed(browser, "the server is shutting down");
    expect_closed(native, "the server is shutting down");
    cr_assert_eq(process_wait(&server), 0, "%s", process_log(&server));
    tw_client_destroy(browser);
    players_leave();
}

Test(websocket, a_quit_frees_the_slot_at_once_and_a_guest_is_recognised)
{
    START_WEB("--game", "echo", "--max-players", "1");
    tw_client *first = join_with((tw_client_options){ .guest_key = "the same" });
    tw_client *refused = player_connect(&(tw_client_options){ .address = server.address });
    expect_closed(refused, "the server is full");
    char id[64];
    cr_assert_eq(sscanf(strstr(list_players(), "guest:"), "%63s", id), 1);
    tw_client_destroy(first);
    process_await_log(&server, " is gone");

    expect_ticks(
        player_connect(&(tw_client_options){ .address = server.address, .guest_key = "the same" }),
        1);
    assert_contains(list_players(), id);
    players_leave();
    process_stop(&server);
}

static credential *login_of(tw_client *client)
{
    return &((connector *)client_context(client))->options.login;
}

Test(websocket, a_client_resumes_on_the_other_transport)
{
    START_WEB("--game", "echo");
    tw_client *native = tw_client_connect(&(tw_client_options){ .address = server.address });
    expect_ticks(native, 1);
    tw_entity player = tw_client_get_status(native)->player;

    tw_client *browser = connect_with((tw_client_options){ 0 });
    *login_of(browser) = *login_of(native);
    expect_ticks(browser, 1);
    cr_assert_eq(tw_client_get_status(browser)->player, player);
    assert_contains(list_players(), " websocket ");

    tw_client *again = tw_client_connect(&(tw_client_options){ .address = server.address });
    *login_of(again) = *login_of(browser);
    expect_ticks(again, 1);
    cr_assert_eq(tw_client_get_status(again)->player, player);
    assert_contains(list_players(), " enet ");
    cr_assert_null(strstr(process_log(&server), " is gone"));

    tw_client_destroy(native);
    tw_client_destroy(browser);
    tw_client_destroy(again);
    process_stop(&server);
}

Test(websocket, a_client_whose_socket_breaks_resumes)
{
    START_WEB("--game", "echo", WITH_TLS);
    tw_client *client = join_with((tw_client_options){ 0 });
    tw_entity player = tw_client_get_status(client)->player;
    connector_abort(client_context(client));
    process_await_log(&server, "hung up without quitting");
    AWAIT(strstr(process_log(&server), " resumed as "), expect_ticks(client, 0));
    expect_ticks(client, 2);
    cr_assert_eq(tw_client_get_status(client)->player, player);
    tw_client_destroy(client);
    process_stop(&server);
}

Test(websocket, a_reader_that_stalls_gets_the_newest_state_and_no_queue)
{
    enum { STALL_TICKS = 120 };
    START_WEB("--seed", "1", "--client-timeout", "60", WITH_TLS);
    tw_client *watcher = player_join(server.address, NULL, "watcher");
    tw_client *slow = join_with((tw_client_options){ .verify = true });
    expect_ticks(slow, 30);
    tw_client_status before = *tw_client_get_status(slow);

    while (player_tick(watcher) < before.tick + STALL_TICKS)
        expect_ticks(watcher, 1);
    uint64_t newest = player_tick(watcher);
    AWAIT(tw_client_poll(slow, clock_now_seconds()) != TW_CONNECTED || player_tick(slow) >= newest,
          players_poll());
    const tw_client_status *after = tw_client_get_status(slow);
    uint64_t old = after->snapshots_received - before.snapshots_received - (after->tick - newest);
    cr_assert_leq((int64_t)old, STALL_TICKS / 3, "it read %zu old snapshots", (size_t)old);

    uint64_t verified = after->verified;
    AWAIT(tw_client_get_status(slow)->verified > verified, expect_ticks(slow, 1));
    cr_assert_eq(tw_client_get_status(slow)->mismatches, 0);
    tw_client_destroy(slow);
    players_leave();
    process_stop(&server);
}

Test(websocket, a_player_stays_while_the_certificate_is_replaced)
{
    START_WEB("--game", "echo", WITH_TLS);
    tw_client *early = join_with((tw_client_options){ 0 });
    certificate_files_write("cert.pem", "key.pem");
    AWAIT(strstr(process_log(&server), "reloaded the web port's"), expect_ticks(early, 1));

    tw_client *distrustful = connect_with((tw_client_options){ .timeout_ms = 1000 });
    AWAIT(*target.via->failure(client_transport(distrustful)),
          (tw_client_poll(distrustful, 0), expect_ticks(early, 1)));
    assert_contains(target.via->failure(client_transport(distrustful)), "NOT trusted");
    tw_client_destroy(distrustful);

    bot_target old_trust = target;
    target.shared = NULL;
    aim_at_server();
    tw_client *late = join_with((tw_client_options){ 0 });
    expect_ticks(early, 2);
    cr_assert_null(strstr(process_log(&server), "was lost"));
    tw_client_destroy(early);
    tw_client_destroy(late);
    target_release(&old_trust);
    process_stop(&server);
}
