/* The routes that run the daemon, its sessions and its players. */
#include "tests/daemon/fixture.h"
#include "tests/support/api.h"

#include <inttypes.h>
#include <unistd.h>

TestSuite(operations, .init = scratch_enter, .fini = scratch_remove);

Test(operations, a_session_is_created_with_settings_that_outlive_a_crash)
{
    START_LEDGER("--state-dir", "state", "--empty-timeout", "0", "--max-sessions", "2");
    api(400, "POST /v1/sessions {'name':'../up'}");
    api(400, "POST /v1/sessions {'name':'red','settings':{'colour':'red'}}");
    assert_contains(answer_text("error"), "colour");
    AWAIT(answer_number("sessions") == 1, (nap(), api(200, "GET /v1/status")));
    api(201, "POST /v1/sessions {'name':'red','settings':{'entries':3},'kept':true}");
    api(409, "POST /v1/sessions {'name':'red'}");
    api(503, "POST /v1/sessions {'name':'blue'}");
    tickwired_await_log("session red: edition 1 finds 3 whole");
    api(200, "POST /v1/sessions/red/save");
    cr_assert_gt(answer_number("saved_tick"), 0);
    process_kill(&tickwired);

    START_LEDGER("--state-dir", "state", "--empty-timeout", "0");
    tickwired_await_log("session red: edition 1 finds 3 whole");
    api(200, "GET /v1/sessions");
    expect_answer("sessions.1.name", "'red'");
    expect_answer("sessions.1.kept", "true");

    tw_client *ann = ledger_join("red", "ann");
    api(200, "DELETE /v1/sessions/red");
    cr_assert_not(file_exists("state/red.save"));
    cr_assert_eq(expect_closed(ann, "the session has ended"), TW_CAUSE_ENDED);
    api(404, "GET /v1/sessions/red");
    tickwired_stop();
}

/* Returns the number of ticks that were dropped meanwhile. */
static double pause_and_step(void)
{
    api(200, "POST " DEFAULT "/pause");
    double tick = answer_number("tick"), dropped = answer_number("dropped_ticks");
    REPEAT_FOR(0.2, players_poll());
    api(200, "POST " DEFAULT "/step {'ticks':3}");
    cr_assert_eq(answer_number("tick"), tick + 3);
    REPEAT_FOR(0.1, players_poll());
    api(200, "GET " DEFAULT);
    cr_assert_eq(answer_number("tick"), tick + 3);
    return answer_number("dropped_ticks") - dropped;
}

Test(operations, a_paused_session_ticks_only_by_steps_and_keeps_its_players)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join(NULL, "ann");
    /* Retries, because a busy machine sometimes drops ticks. If a pause counted as lateness, every
     * attempt would drop some. */
    AWAIT(pause_and_step() == 0, (void)0);
    api(200, "POST " DEFAULT "/resume");
    expect_ticks(ann, 10);
    tickwired_stop();
}

Test(operations, players_are_listed_and_kicked_by_id_or_entity)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join(NULL, "<script>\"\n"), *bob = ledger_join(NULL, "bob");
    api(200, "GET " DEFAULT "/players");
    cr_assert_str_eq(answer_text("players.0.name"), "<script>\"\n");
    cr_assert(answer_number("players.0.bytes_sent") > 0 &&
              answer_number("players.0.budget_bytes_per_second") > 0);
    api(200, "POST " DEFAULT "/kick {'player':'%s','reason':'manners'}",
        answer_text("players.0.id"));
    expect_closed(ann, "manners");

    api(404, "POST " DEFAULT "/kick {'player':'bob'}");
    api(200, "POST " DEFAULT "/kick {'player':'%" PRIu64 "'}", entity_of(bob));
    expect_closed(bob, "kicked");
    tickwired_stop();
}

static void expect_players(const char *query, const char *names)
{
    char listed[100] = "";
    size_t at;
    json_t *each;
    api(200, "GET " DEFAULT "/players?%s", query);
    json_array_foreach (answer_at("players"), at, each) {
        snprintf(listed + strlen(listed), sizeof listed - strlen(listed), "%s%s", at ? " " : "",
                 json_string_value(json_object_get(each, "name")));
    }
    cr_assert_str_eq(listed, names);
}

Test(operations, away_players_are_listed_with_or_without_a_slot)
{
    START_LEDGER("--client-timeout", "2");
    player_leave(ledger_join(NULL, "settler"));
    tw_client *ann = ledger_join_and_time_out("ann");
    ledger_join(NULL, "bob");

    expect_players("", "settler ann bob");
    cr_assert(json_is_false(answer_at("players.0.connected")) &&
              json_is_false(answer_at("players.0.seated")));
    cr_assert(json_is_false(answer_at("players.1.connected")) &&
              json_is_true(answer_at("players.1.seated")));
    cr_assert(json_is_true(answer_at("players.2.connected")) &&
              json_is_true(answer_at("players.2.seated")));
    api(404, "POST " DEFAULT "/kick {'player':'%s'}", answer_text("players.0.entity"));

    expect_players("connected=true", "bob");
    expect_players("connected=false&limit=1", "settler");
    char rest[64];
    snprintf(rest, sizeof rest, "connected=false&cursor=%.0f", answer_number("next"));
    expect_players(rest, "ann");
    expect_answer("next", "null");
    player_leave(ann);
    tickwired_stop();
}

Test(operations, the_game_is_sent_an_event)
{
    START_LEDGER("--seed", "1");
    tw_client *ann = ledger_join("red", "ann");
    api(400, "POST /v1/sessions/red/events {'name':'Purse'}");
    api(200, "POST /v1/sessions/red/events {'name':'Order','value':{'what':'end'}}");
    cr_assert_eq(expect_closed(ann, "the ledger is closed"), TW_CAUSE_ENDED);
    tickwired_stop();
}

Test(operations, a_reload_answers_with_its_outcome)
{
    file_copy(LIBRARIES_FOLDER "/tickwire/games/ledger.so", "game.so");
    START_LEDGER("--game", "game.so");
    api(200, "POST /v1/reload");
    file_write("game.so", "not a library");
    api(409, "POST /v1/reload");
    assert_contains(answer_text("error"), "the old code runs on");
    api(200, "GET /metrics");
    assert_contains(api_text, "\ntickwire_reloads_total 1\n");
    assert_contains(api_text, "\ntickwire_reload_failures_total 1\n");
    tickwired_stop();
}

Test(operations, a_draining_daemon_is_healthy_but_not_ready)
{
    START_LEDGER("--seed", "1");
    ledger_join(NULL, "ann");
    api(200, "GET /readyz");
    api(200, "POST /v1/drain");
    api(503, "GET /readyz");
    api(200, "GET /healthz");
    api(503, "POST /v1/sessions {'name':'red'}");
    api(200, "GET /metrics");
    assert_contains(api_text, "\ntickwire_draining 1\n");
    assert_contains(api_text, "\ntickwire_players 1\n");
    api(200, "POST /v1/drain {'timeout_s':0}");
    cr_assert_eq(tickwired_await_exit(), 0);
}

Test(operations, a_stuck_session_answers_that_it_is_stuck)
{
    file_write("jam", "");
    START_LEDGER("--workers", "1", "--stuck-timeout", "2");
    ledger_connect(NULL, "jam");
    tickwired_await_log("in the system jam");
    api(503, "GET " DEFAULT "/entities");
    assert_contains(answer_text("error"), "stuck");
    api(503, "GET /healthz");
    unlink("jam");
    tickwired_await_log("no longer stuck");
    api(200, "GET /healthz");
    tickwired_stop();
}
