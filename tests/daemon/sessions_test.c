/* The real daemon's session manager, observed through real clients and the log. */
#include "tests/daemon/fixture.h"

#include <signal.h>

#define START_PROBE(...) START_DAEMON(&tickwired, "--game", "probe", "--workers", "2", __VA_ARGS__)

static tw_client *connect_to(const char *session, const char *name)
{
    return player_connect(
        &(tw_client_options){ .address = tickwired.address, .session = session, .name = name });
}

Test(sessions, a_first_player_creates_a_session_off_the_loop_thread)
{
    START_PROBE("--seed", "1");
    player_join(tickwired.address, "blue", "ann");
    player_join(tickwired.address, "blue", "bob");
    player_join(tickwired.address, NULL, "cy");
    tickwired_await_log("session blue: hello ann on a worker");
    tickwired_await_log("session blue: hello bob");
    tickwired_await_log("session default: hello cy on a worker");

    const char *created = strstr(process_log(&tickwired), "session blue: drew ");
    cr_assert_not_null(created);
    cr_assert_null(strstr(created + 1, "session blue: drew "));
    cr_assert_null(strstr(created, "the main thread"));
    tickwired_stop();
}

static unsigned long long first_draw(const char *seed, const char *session)
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "session %s: drew ", session);
    START_PROBE("--seed", seed);
    player_join(tickwired.address, session, NULL);
    tickwired_stop();
    return strtoull(strstr(process_log(&tickwired), prefix) + strlen(prefix), NULL, 16);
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
    expect_closed(connect_to("../up", NULL), "a session's name");
    expect_closed(connect_to("a/b", NULL), "a session's name");
    expect_closed(connect_to("a\nb", NULL), "a session's name");
    player_join(tickwired.address, "Match_2.b-1", "two\nlines");
    tickwired_await_log("joined as 'two?lines'");
    tickwired_stop();
}

Test(sessions, an_empty_session_ends_and_frees_its_place_but_the_default_stays)
{
    START_PROBE("--max-sessions", "2", "--empty-timeout", "0");
    tw_client *ann = player_join(tickwired.address, "red", NULL);
    cr_assert_eq(expect_closed(connect_to("blue", NULL), "no room for another session"),
                 TW_CAUSE_UNAVAILABLE);
    expect_ticks(ann, 5);

    player_leave(ann);
    tickwired_await_log("session red ended");
    assert_contains(process_log(&tickwired), "session red: farewell");
    player_join(tickwired.address, "blue", NULL);
    cr_assert_null(strstr(process_log(&tickwired), "session default ended"));
    tickwired_stop();
}

Test(sessions, a_session_that_fails_to_start_closes_only_its_own_players)
{
    START_PROBE("--set", "worlds=1");
    tw_client *ann = player_join(tickwired.address, NULL, NULL);
    expect_closed(connect_to("red", NULL), "the session failed");
    tickwired_await_log("no more worlds");
    expect_ticks(ann, 5);
    tickwired_stop();
}

Test(sessions, a_stuck_session_delays_no_other_and_then_counts_its_lost_time)
{
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(tickwired.address, NULL, NULL);
    tw_client *blocker = connect_to("red", "block");
    tickwired_await_log("hello block");
    expect_ticks(ann, 30);

    connect_to(NULL, "release");
    tickwired_await_log("session red cannot keep up: dropped ");
    expect_ticks(blocker, 5);
    tickwired_stop();
}

Test(sessions, ticks_are_never_early)
{
    double start = clock_now_seconds();
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(tickwired.address, NULL, NULL);
    expect_ticks(ann, 30);
    cr_assert_leq((double)player_tick(ann), (clock_now_seconds() - start) * 60 + 1);
    tickwired_stop();
}

static void expect_clean_shutdown(int signal_number)
{
    START_PROBE("--seed", "1");
    tw_client *ann = player_join(tickwired.address, NULL, NULL);
    tw_client *far_away = player_connect(
        &(tw_client_options){ .address = tickwired.address, .session = "red", .latency_ms = 200 });
    expect_ticks(far_away, 1);

    kill(tickwired.pid, signal_number);
    cr_assert_eq(expect_closed(ann, "the server is shutting down"), TW_CAUSE_UNAVAILABLE);
    cr_assert_eq(expect_closed(far_away, "the server is shutting down"), TW_CAUSE_UNAVAILABLE);
    cr_assert_eq(process_wait(&tickwired), 0, "%s", process_log(&tickwired));
    assert_contains(process_log(&tickwired), "session red ended");
    players_leave();
}

Test(shutdown, on_sigint_every_client_gets_the_reason)
{
    expect_clean_shutdown(SIGINT);
}

Test(shutdown, on_sigterm_every_client_gets_the_reason)
{
    expect_clean_shutdown(SIGTERM);
}

Test(sessions, a_player_with_a_reserved_slot_resumes_though_the_daemon_is_full)
{
    START_LEDGER("--max-players", "1", "--client-timeout", "2");
    tw_client *ann = ledger_join_and_time_out("ann");
    tw_entity entity = entity_of(ann);
    ledger_join("red", "bob");
    expect_closed(ledger_connect("blue", "cy"), "the server is full");
    AWAIT(strstr(process_log(&tickwired), "resumed as 'ann'"), expect_ticks(ann, 1));
    expect_ticks(ann, 3);
    cr_assert_eq(entity_of(ann), entity);
    player_leave(ann);
    tickwired_stop();
}
