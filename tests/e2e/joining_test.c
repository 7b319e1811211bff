/* Joins that the real daemon cannot take at once. */
#include "tests/support/await.h"
#include "tests/support/bot_report.h"
#include "tests/support/players.h"
#include "tests/support/scratch.h"

#include <unistd.h>

enum { TIMEOUT_MS = 3000 };

static process server, tool;

TestSuite(joining, .init = scratch_enter, .fini = scratch_remove);

#define CTL(...) START(&tool, "tickwire-ctl", "--admin", server.admin, __VA_ARGS__)

static tw_client *expect_to_wait(const char *session, const char *reason)
{
    tw_client *client = player_connect(&(tw_client_options){
        .address = server.address, .session = session, .timeout_ms = TIMEOUT_MS });
    const tw_client_status *status = tw_client_get_status(client);
    AWAIT(strcmp(status->waiting, reason) == 0 || *tw_client_error(client), players_poll());
    cr_assert_str_empty(tw_client_error(client));
    return client;
}

static void expect_to_join(tw_client *client)
{
    expect_ticks(client, 2);
    cr_assert_str_empty(tw_client_get_status(client)->waiting);
    players_leave();
    process_stop(&server);
}

Test(joining, a_client_waits_for_a_paused_session_past_its_timeout)
{
    START_DAEMON(&server, "--game", "echo");
    CTL("pause", "default");
    process_expect_success(&tool);
    tw_client *client = expect_to_wait(NULL, "the session is paused");
    REPEAT_FOR(TIMEOUT_MS / 1000.0, players_poll());
    cr_assert_eq(tw_client_poll(client, clock_now_seconds()), TW_CONNECTING);
    CTL("resume", "default");
    process_expect_success(&tool);
    expect_to_join(client);
}

Test(joining, a_client_waits_for_a_session_that_is_starting)
{
    START_DAEMON(&server, "--game", "echo", "--set", "setup_lock=lock");
    file_write("lock", "");
    tw_client *client = expect_to_wait("new", "the session is starting");
    unlink("lock");
    expect_to_join(client);
}

Test(joining, a_client_waits_for_the_tick_that_has_its_join)
{
    START_DAEMON(&server, "--game", "echo", "--set", "join_lock=lock", "--stuck-timeout", "0.5");
    file_write("lock", "");
    tw_client *client = expect_to_wait(NULL, "the session is stuck");
    unlink("lock");
    expect_to_join(client);
}

Test(joining, a_burst_of_more_joins_than_max_pending_is_admitted)
{
    START_DAEMON(&server, "--game", "echo", "--max-pending", "8");
    START(&tool, "tickwire-bot", server.address, "--clients", "30", "--ramp", "100000", "--latency",
          "100", "--timeout", "30", "--duration", "0.3", "--json");
    cr_assert_eq(process_wait(&tool), 0, "%s", process_log(&tool));
    cr_assert_eq(reported(&tool, "connected"), 30);
    assert_contains(process_log(&server), "busy with other handshakes");
    process_stop(&server);
}
