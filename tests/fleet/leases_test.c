/* Real daemons that share one PostgreSQL: who has a session, and what happens when one is lost. */
#include "tests/support/api.h"
#include "tests/support/postgres.h"

#include <signal.h>

static const char *store;
static process first, second;

static void set_up(void)
{
    scratch_enter();
    store = postgres_create_database();
}

TestSuite(leases, .init = set_up, .fini = scratch_remove);

#define START_MEMBER(daemon, ...) \
    START_DAEMON(daemon, "--game", GAME, "--workers", "1", "--store", store, __VA_ARGS__)

static void order(process *daemon, const char *in, const char *verb, unsigned amount)
{
    api_of(daemon, 200,
           "POST /v1/sessions/%s/events {'name':'Order','value':{'verb':'%s','amount':%u}}", in,
           verb, amount);
    char done[64];
    snprintf(done, sizeof done, "did %s %u\n", verb, amount);
    process_await_log(daemon, done);
}

static tw_client *join(const process *daemon, const char *in)
{
    tw_client *ann =
        player_connect(&(tw_client_options){ daemon->address, in, "ann", .guest_key = "ann" });
    expect_ticks(ann, 1);
    return ann;
}

static void await_rows(const char *sql, int64_t count)
{
    AWAIT(postgres_run(sql) == count, players_poll());
}

Test(leases, a_session_has_one_owner_and_moves_when_that_stops)
{
    START_MEMBER(&first, "--lease", "30");
    START_MEMBER(&second, "--lease", "30");
    cr_assert_eq(postgres_run("SELECT count(*) FROM pg_stat_activity WHERE datname ="
                              " current_database() AND application_name = 'tickwired'"),
                 4);
    api_of(&first, 201, "POST /v1/sessions {'name':'cave','kept':true}");
    api_of(&second, 404, "GET " DEFAULT);
    api_of(&second, 400, "POST /v1/sessions {'name':'cave'}");
    assert_contains(api_text, "it is running on the daemon");
    api_of(&second, 503, "DELETE /v1/sessions/cave");
    AWAIT(answer_number("daemons.0.max_players") == 1024 && answer_at("daemons.1"),
          api_of(&second, 200, "GET /v1/fleet"));
    expect_answer("daemons.1.self", "true");

    order(&first, "cave", "deposit", 7);
    order(&first, "cave", "write", 40);
    process_stop(&first);
    process_await_log(&second, "session cave: restored with 7 gold and 40 scrolls");
    process_await_log(&second, "session default: restored");
    cr_assert_eq(postgres_run("SELECT count(*) FROM save_parts WHERE session = 'cave'"), 3);
    cr_assert_eq(postgres_run("SELECT count(*) FROM daemons"), 1);

    api_of(&second, 200, "GET /v1/saves");
    expect_answer("saves.0.name", "'cave'");
    api_of(&second, 200, "DELETE /v1/sessions/cave");
    cr_assert_eq(postgres_run("SELECT count(*) FROM save_parts WHERE session = 'cave'"), 0);
    await_rows("SELECT count(*) FROM owners WHERE session = 'cave'", 0);
    process_stop(&second);
}

/* As when the daemon that placed it is lost before it asks for the start. */
Test(leases, a_session_that_is_placed_and_never_started_is_given_up)
{
    START_MEMBER(&first, "--lease", "3");
    postgres_run("INSERT INTO owners (session, daemon, run) SELECT 'cave', id, 0 FROM daemons");
    await_rows("SELECT count(*) FROM owners WHERE session = 'cave'", 0);
    api_of(&first, 404, "GET /v1/sessions/cave");
    process_stop(&first);
}

Test(leases, a_dormant_session_wakes_on_any_daemon_and_a_login_takes_its_character_along)
{
    START_MEMBER(&first, "--lease", "30", "--empty-timeout", "0");
    START_MEMBER(&second, "--lease", "30");
    tw_client *before = join(&first, "cave");
    order(&first, "cave", "deposit", 3);
    order(&first, "cave", "pay", 5);
    join(&second, "town");
    process_await_log(&second, "ann came with 5 gold");
    expect_closed(before, "");

    await_rows("SELECT count(*) FROM owners WHERE session = 'cave'", 0);
    order(&second, "town", "pay", 4);
    join(&second, "cave");
    process_await_log(&second, "session cave: restored with 3 gold");
    process_await_log(&second, "session cave: ann came with 9 gold");
    players_leave();
    process_stop(&first);
    process_stop(&second);
}

Test(leases, a_frozen_daemon_loses_its_sessions_and_exits_when_it_thaws)
{
    START_MEMBER(&first, "--lease", "3");
    START_MEMBER(&second, "--lease", "5");
    order(&first, "default", "deposit", 1);
    api_of(&first, 200, "POST " DEFAULT "/save");
    order(&first, "default", "deposit", 10);
    kill(first.pid, SIGSTOP);
    process_await_log(&second, "revoked the lease");
    process_await_log(&second, "restored with 1 gold");
    cr_assert_eq(postgres_run("SELECT lost_daemons FROM saves"), 1);
    order(&second, "default", "deposit", 100);
    process_stop(&second);

    kill(first.pid, SIGCONT);
    cr_assert_eq(process_wait(&first), 1);
    assert_contains(process_log(&first), "the lease was revoked");
    START_MEMBER(&first, "--lease", "30");
    process_await_log(&first, "restored with 101 gold");
    process_stop(&first);
}

/* With so long a lease the daemon does not find out, and only the store stands in its way. */
Test(leases, a_revoked_daemon_can_write_no_save_character_or_value)
{
    START_MEMBER(&first, "--lease", "3600");
    tw_client *ann = join(&first, "default");
    order(&first, "default", "pay", 5);
    postgres_run("DELETE FROM daemons");

    order(&first, "default", "store", 1);
    process_await_log(&first, "not stored: the store failed: this daemon's lease has been revoked");
    api_of(&first, 503, "POST " DEFAULT "/save");
    assert_contains(api_text, "revoked");
    player_leave(ann);
    process_await_log(&first, " left");
    kill(first.pid, SIGTERM);
    cr_assert_eq(process_wait(&first), 1);
    cr_assert_eq(postgres_run("SELECT (SELECT count(*) FROM saves) + (SELECT count(*) FROM entries)"
                              " + (SELECT count(*) FROM characters WHERE data <> '')"),
                 0);
}

static double current_tick(process *daemon, const char *in)
{
    api_of(daemon, 200, "GET /v1/sessions/%s", in);
    return answer_number("tick");
}

Test(leases, games_play_on_without_the_database_for_a_lease_and_then_wait_for_it)
{
    store = postgres_start_relay();
    START_MEMBER(&first, "--lease", "5");
    START_MEMBER(&second, "--lease", "3");
    api_of(&second, 201, "POST /v1/sessions {'name':'cave','kept':true}");
    tw_client *ann = join(&first, "default");
    order(&first, "default", "pay", 5);

    postgres_set_relay(RELAY_DOWN);
    order(&first, "default", "store", 1);
    process_await_log(&first, "not stored: the store failed: connection to server");
    expect_ticks(ann, 2);
    cr_assert_eq(expect_closed(ann, "has lost its database"), TW_CAUSE_UNAVAILABLE);
    api_of(&first, 503, "GET /readyz");
    api_of(&first, 200, "GET /healthz");
    double tick = current_tick(&second, "cave");
    REPEAT_FOR(0.2, (void)0);
    cr_assert_eq(current_tick(&second, "cave"), tick);

    postgres_set_relay(RELAY_WORKS);
    process_await_log(&first, "the lease is renewed");
    AWAIT(current_tick(&second, "cave") > tick, (void)0);
    join(&second, "cave");
    process_await_log(&second, "ann came with 5 gold");
    cr_assert_eq(postgres_run("SELECT count(*) FROM daemons"), 2);
    players_leave();
    process_stop(&first);
    process_stop(&second);
}

Test(leases, a_session_that_daemons_were_lost_with_must_pass_a_dry_run)
{
    START_MEMBER(&first, "--lease", "30");
    api_of(&first, 201, "POST /v1/sessions {'name':'cave','kept':true}");
    process_stop(&first);
    postgres_run("DELETE FROM saves WHERE session = 'default'; UPDATE saves SET lost_daemons = 2");
    START_MEMBER(&first, "--set", "hangs=yes", "--dry-run-timeout", "2");
    process_await_log(&first, "2 daemons were lost with it, and it is set aside");
    process_stop(&first);
    cr_assert_eq(postgres_run("SELECT count(*) FROM saves WHERE session = 'cave'"), 1);
}

Test(leases, the_worlds_of_a_state_directory_move_into_the_store)
{
    START_DAEMON(&first, "--game", GAME, "--state-dir", "state");
    join(&first, "cave");
    order(&first, "cave", "deposit", 8);
    order(&first, "cave", "pay", 6);
    START(&second, "tickwired", "--store", store, "--import", "state");
    process_expect_failure(&second, 1, "another daemon is using the state directory");
    process_stop(&first);
    players_leave();

    START(&second, "tickwired", "--store", store, "--import", "state");
    assert_contains(process_expect_success(&second), "1 characters and 2 saves");
    START(&second, "tickwired", "--store", store, "--game", GAME, "--check-saves");
    assert_contains(process_expect_success(&second), "All 2 saves work");
    START_MEMBER(&second, "--lease", "30");
    process_await_log(&second, "session cave: restored with 8 gold");
    join(&second, "default");
    process_await_log(&second, "ann came with 6 gold");
    players_leave();
    process_stop(&second);
}
