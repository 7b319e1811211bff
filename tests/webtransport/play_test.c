/* Real clients on the bot's WebTransport, against the real daemon. */
#include "client_lib/connection/connection.h"
#include "protocol/webtransport/client.h"
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/players.h"
#include "tests/support/scratch.h"
#include "tests/support/udp_relay.h"
#include "tests/web/certificate_files.h"
#include "tools/bot/target/target.h"

#include <signal.h>

static process server, tool;
static bot_target target;
static char url[64];

#define START_WEB(...) (START_DAEMON(&server, "--web", "127.0.0.1:0", __VA_ARGS__), find_url())
#define WITH_TLS "--web-cert-file", "cert.pem", "--web-key-file", "key.pem"

static void find_url(void)
{
    snprintf(url, sizeof url, "https://%s", server.web);
}

static void prepare(const char *scheme)
{
    char text[sizeof url];
    error problem;
    snprintf(text, sizeof text, "%s%s", scheme, strchr(url, ':'));
    cr_assert(target_parse(&target, text, &problem) && target_prepare(&target, &problem), "%s",
              problem.text);
}

static void finish(void)
{
    target_release(&target);
    scratch_remove();
}

TestSuite(play, .init = scratch_enter, .fini = finish);

static tw_client *connect_with(tw_client_options options)
{
    options.address = target.address;
    return target_connect(&target, &options);
}

static const char *list_players(void)
{
    START(&tool, "tickwire-ctl", "--admin", server.admin, "players");
    return process_expect_success(&tool);
}

Test(play, bots_verify_their_mirrors_and_leave_at_once)
{
    START_WEB("--seed", "1");
    START(&tool, "tickwire-bot", url, "--clients", "8", "--duration", "1.5", "--verify", "--json");
    cr_assert_eq(process_wait(&tool), 0, "%s", process_log(&tool));
    cr_expect_eq(reported(&tool, "connected"), 8);
    cr_expect_gt(reported(&tool, "verified"), 0);
    cr_expect_eq(reported(&tool, "mismatches"), 0);
    AWAIT(!strstr(list_players(), "bot-"), nap());
    cr_expect_null(strstr(process_log(&server), " was lost"));
    process_stop(&server);
}

Test(play, a_client_is_listed_with_its_transport_and_is_told_of_a_shutdown)
{
    START_WEB("--game", "echo");
    prepare("https");
    tw_client *client = connect_with((tw_client_options){ 0 });
    expect_ticks(client, 1);
    assert_contains(list_players(), " webtransport ");
    kill(server.pid, SIGTERM);
    expect_closed(client, "the server is shutting down");
    cr_expect_eq(process_wait(&server), 0, "%s", process_log(&server));
    tw_client_destroy(client);
}

/* Each client takes over the last one's resume token. */
static tw_client *resume(tw_client *last, const char *scheme, const char *listed)
{
    target_release(&target);
    if (scheme)
        prepare(scheme);
    tw_client *next = scheme ? connect_with((tw_client_options){ 0 })
                             : tw_client_connect(&(tw_client_options){ .address = server.address });
    ((connector *)client_context(next))->options.login =
        ((connector *)client_context(last))->options.login;
    expect_ticks(next, 1);
    cr_assert_eq(tw_client_get_status(next)->player, tw_client_get_status(last)->player);
    assert_contains(list_players(), listed);
    tw_client_destroy(last);
    return next;
}

Test(play, a_client_resumes_from_and_to_each_other_transport)
{
    START_WEB("--game", "echo");
    tw_client *client = tw_client_connect(&(tw_client_options){ .address = server.address });
    expect_ticks(client, 1);
    client = resume(client, "https", " webtransport ");
    client = resume(client, "ws", " websocket ");
    client = resume(client, "https", " webtransport ");
    client = resume(client, NULL, " enet ");
    tw_client_destroy(client);
    process_stop(&server);
}

static udp_relay router;

static tw_client *connect_through_nat(const link_conditions *each_way, tw_client_options options)
{
    prepare("https");
    net_address *address = &((webtransport_target *)target.shared)->address;
    udp_relay_open(&router, address->port, each_way);
    address->port = router.port;
    options.timeout_ms = 30000;
    return connect_with(options);
}

static uint32_t run(tw_client *client)
{
    udp_relay_run(&router);
    uint32_t state = tw_client_poll(client, clock_now_seconds());
    if (state == TW_CLOSED)
        cr_assert_fail("%s", tw_client_error(client));
    return state;
}

Test(play, a_mirror_stays_true_through_5_percent_loss_at_150_ms)
{
    START_WEB("--seed", "1");
    START(&tool, "tickwire-bot", server.address, "--clients", "10", "--duration", "200");
    tw_client *client = connect_through_nat(&(link_conditions){ 75000, .loss = 0.05 },
                                            (tw_client_options){ .verify = true });
    const tw_client_status *status;
    AWAIT((status = tw_client_get_status(client))->snapshots_received > 90 && status->verified,
          run(client));
    cr_expect_eq(status->mismatches, 0, "%s", status->mismatch);
    cr_expect_lt(status->snapshots_lost, status->snapshots_received / 4);
    cr_expect_leq(router.largest_datagram, 1200);
    tw_client_destroy(client);
    udp_relay_close(&router);
    process_kill(&tool);
    process_stop(&server);
}

/* Every player sees all of this scene, which fills many packets. */
Test(play, full_snapshots_fit_in_datagrams)
{
    START_WEB("--game", "scenes", "--set", "scene=shooter", "--seed", "1");
    tw_client *client = connect_through_nat(&(link_conditions){ 0 }, (tw_client_options){ 0 });
    AWAIT(run(client) == TW_CONNECTED, (void)0);
    router.full_datagrams = 0;
    tw_column all = { 0 };
    AWAIT(all.count > 1500, (run(client), tw_client_column(client, NULL, &all)));
    cr_expect_geq(router.full_datagrams, 10);
    cr_expect_leq(router.largest_datagram, 1200);
    tw_client_destroy(client);
    udp_relay_close(&router);
    process_stop(&server);
}

Test(play, a_client_resumes_by_itself_after_an_outage)
{
    START_WEB("--game", "echo");
    tw_client *client = connect_through_nat(&(link_conditions){ 0 }, (tw_client_options){ 0 });
    AWAIT(run(client) == TW_CONNECTED && player_tick(client), (void)0);
    tw_entity player = tw_client_get_status(client)->player;

    link_set_conditions(router.down, &(link_conditions){ .loss = 1 });
    AWAIT(run(client) == TW_RESUMING, (void)0);
    link_set_conditions(router.down, &(link_conditions){ 0 });
    uint64_t tick = player_tick(client);
    AWAIT(run(client) == TW_CONNECTED && player_tick(client) > tick, (void)0);
    cr_expect_eq(tw_client_get_status(client)->player, player);
    tw_client_destroy(client);
    udp_relay_close(&router);
    process_stop(&server);
}

Test(play, a_client_resumes_with_a_restarted_daemon_and_its_new_certificate)
{
    START_WEB("--game", "echo", "--state-dir", "state", "--journal");
    prepare("https");
    tw_client *client = connect_with((tw_client_options){ .timeout_ms = 60000 });
    expect_ticks(client, 1);
    process_kill(&server);
    START_DAEMON(&server, "--web", target.address, "--game", "echo", "--state-dir", "state",
                 "--journal");
    AWAIT(tw_client_get_status(client)->welcomes == 2, tw_client_poll(client, clock_now_seconds()));
    tw_client_destroy(client);
    process_stop(&server);
}

Test(play, a_real_certificate_needs_trust_and_is_replaced_with_players_connected)
{
    certificate_files_write("cert.pem", "key.pem");
    START_WEB("--game", "echo", WITH_TLS);
    START(&tool, "tickwire-bot", url);
    process_expect_failure(&tool, 1, "certificate");

    target.ca_file = "cert.pem";
    prepare("https");
    tw_client *early = connect_with((tw_client_options){ 0 });
    expect_ticks(early, 1);
    certificate_files_write("cert.pem", "key.pem");
    AWAIT(strstr(process_log(&server), "reloaded the web port's"), expect_ticks(early, 1));
    expect_ticks(early, 2);

    /* This one trusts only the old certificate. */
    tw_client *late = connect_with((tw_client_options){ 0 });
    AWAIT(strstr(target_failure(&target, late).text, "NOT trusted"),
          tw_client_poll(late, clock_now_seconds()));
    tw_client_destroy(late);
    tw_client_destroy(early);

    START(&tool, "tickwire-bot", url, "--ca-file", "cert.pem", "--clients", "1", "--duration",
          "0.3");
    process_expect_success(&tool);
    process_stop(&server);
}
