/* The real daemon's table of sessions, seen through real clients and its log. */
#include "tests/support/await.h"
#include "tests/support/players.h"
#include "tests/support/process.h"

#include <signal.h>

static process server;

#define START_PROBE(...) START_DAEMON(&server, "--game", "probe", "--workers", "2", __VA_ARGS__)

static void await_log(const char *part)
{
    AWAIT(strstr(process_log(&server), part), players_poll());
}

static tw_client *knock(const char *session, const char *name)
{
    return player_connect(
        &(tw_client_options){ .address = server.address, .session = session, .name = name });
}

static void finish(void)
{
    players_leave();
    process_stop(&server);
}

Test(sessions, a_first_player_creates_a_session_off_the_loop_thread)
{
    START_PROBE("--seed", "1");
    player_join(server.address, "blue", "ann");
    player_join(server.address, "blue", "bob");
    player_join(server.address, NULL, "cy");
    await_log("session blue: hello ann on a worker");
    await_log("session blue: hello bob");
    await_log("session default: hello cy on a worker");

    const char *created = strstr(process_log(&server), "session blue: drew ");
    cr_assert_not_null(created);
    cr_assert_null(strstr(created + 1, "session blue: drew "));
    cr_assert_null(strstr(created, "the main thread"));
    finish();
}

static unsigned long long first_draw(const char *seed, const char *session)
{
    char lead[64];
    snprintf(lead, sizeof lead, "session %s: drew ", session);
    START_PROBE("--seed", seed);
    player_join(server.address, session, NULL);
    finish();
    return strtoull(strstr(process_log(&server), lead) + strlen(lead), NULL, 16);
}

Test(sessions, the_seed_and_the_name_decide_the_world)
{
    unsigned long long draw = first_draw("7", "red");
    cr_assert_eq(first_draw("7", "red"), draw);
    cr_assert_neq(first_draw("8", "red"), draw);
    cr_assert_neq(first_draw("7", "blue"), draw);
}

Test(sessions, a_name_that_is_unsafe_in_a_path_or_a_log_is_refused)
{
    START_PROBE("--seed", "1");
    expect_closed(knock("../up", NULL), "a session's name");
    expect_closed(knock("a/b", NULL), "a session's name");
    expect_closed(knock("a\nb", NULL), "a session's name");
    player_join(server.address, "Match_2.b-1", "two\nlines");
    await_log("joined as 'two?lines'");
    finish();
}

Test(sessions, an_empty_session_ends_and_makes_room_but_the_default_stays)
{
    START_PROBE("--max-sessions", "2", "--empty-timeout", "0");
    tw_client *ann = player_join(server.address, "red", NULL);
    expect_closed(knock("blue", NULL), "no room for another session");
    expect_ticks(ann, 5);

    player_leave(ann);
    await_log("session red ended");
    assert_contains(process_log(&server), "session red: farewell");
    player_join(server.address, "blue", NULL);
    cr_assert_null(strstr(process_log(&server), "session default ended"));
    finish();
}

Test(sessions, a_session_that_fails_to_start_costs_only_its_own_players)
{
    START_PROBE("--set", "worlds=1");
    tw_client *ann = player_join(server.address, NULL, NULL);
    expect_closed(knock("red", NULL), "the session failed");
    await_log("no more worlds");
    expect_ticks(ann, 5);
    finish();
}

Test(sessions, a_stuck_session_holds_up_no_other_and_then_counts_its_lost_time)
{
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(server.address, NULL, NULL);
    tw_client *blocker = knock("red", "block");
    await_log("hello block");
    expect_ticks(ann, 30);

    knock(NULL, "release");
    await_log("session red cannot keep up: dropped ");
    expect_ticks(blocker, 5);
    finish();
}

Test(sessions, ticks_are_never_early)
{
    double start = clock_now_seconds();
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(server.address, NULL, NULL);
    expect_ticks(ann, 30);
    cr_assert_leq((double)player_tick(ann), (clock_now_seconds() - start) * 60 + 1);
    finish();
}

static void expect_clean_shutdown(int signal_number)
{
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(server.address, NULL, NULL);
    tw_client *far_away = player_connect(&(tw_client_options){
        .address = server.address, .session = "red", .latency_ms = 200, .loss_percent = 20 });
    expect_ticks(far_away, 1);

    kill(server.pid, signal_number);
    expect_closed(ann, "the server is shutting down");
    expect_closed(far_away, "the server is shutting down");
    cr_assert_eq(process_wait(&server), 0, "%s", process_log(&server));
    assert_contains(process_log(&server), "session red ended");
    players_leave();
}

Test(shutdown, on_sigint_every_client_hears_the_reason)
{
    expect_clean_shutdown(SIGINT);
}

Test(shutdown, on_sigterm_every_client_hears_the_reason)
{
    expect_clean_shutdown(SIGTERM);
}
