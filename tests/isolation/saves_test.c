/* No save is stranded, and an operator's requests say what happened. */
#include "tests/isolation/fixture.h"

static process ctl, check;

TestSuite(saves, .init = scratch_enter, .fini = scratch_remove);

static void leave_dormant(const char *name)
{
    char line[64];
    snprintf(line, sizeof line, "session %s ended", name);
    player_leave(ledger_join(name, "ann"));
    tickwired_await_log(line);
}

Test(saves, a_session_that_refused_its_only_login_leaves_nothing)
{
    START_LEDGER("--state-dir", "state", "--empty-timeout", "1", "--autosave", "0.1");
    expect_closed(ledger_connect("red", "outlaw"), "no outlaws");
    tickwired_await_log("session red ended");
    expect_closed(ledger_connect("blue", "outlaw"), "no outlaws");
    tickwired_stop();
    cr_assert_not(file_exists("state/red.save") || file_exists("state/red.dormant") ||
                  file_exists("state/blue.save"));
    cr_assert(file_exists("state/default.save"));
}

Test(saves, a_dormant_session_can_be_listed_and_ended)
{
    START_LEDGER("--state-dir", "state", "--empty-timeout", "0", "--max-sessions", "2");
    leave_dormant("red");
    leave_dormant("blue");
    ledger_join("green", "bob");
    api(200, "GET /v1/saves?limit=1");
    expect_answer("saves.0.name", "'blue'");
    expect_answer("saves.0.dormant", "true");
    expect_answer("next", "1");

    START(&ctl, "tickwire-ctl", "--admin", tickwired.admin, "end", "red");
    assert_contains(process_expect_success(&ctl), "The session has ended.");
    cr_assert_not(file_exists("state/red.save") || file_exists("state/red.dormant"));
    START(&ctl, "tickwire-ctl", "--admin", tickwired.admin, "saves");
    const char *listed = process_expect_success(&ctl);
    cr_assert(strstr(listed, "blue") && !strstr(listed, "red"), "%s", listed);
    api(404, "DELETE /v1/sessions/red");
    api(404, "DELETE /v1/sessions/.lock");
    tickwired_stop();
}

Test(saves, every_save_can_be_tried_against_a_new_game_beside_the_daemon)
{
    START_LEDGER("--state-dir", "state", "--empty-timeout", "0");
    leave_dormant("red");
    leave_dormant("blue");
    START(&check, "tickwired", "--check-saves", "--state-dir", "state", "--game", "ledger");
    assert_contains(process_expect_success(&check), "All 2 saves work with the game.");

    START(&check, "tickwired", "--check-saves", "--state-dir", "state", "--game", "ledger_3");
    process_expect_failure(&check, 1, "2 of 2 saves do not work with the game");
    assert_contains(process_output(&check), "red: its world does not suit the game: Entry.count");
    cr_assert(file_exists("state/red.dormant"));
    tickwired_stop();
}

Test(saves, checking_goes_on_after_a_save_that_crashes_the_game)
{
    build_faulty("");
    START_FAULTY("--state-dir", "state");
    ledger_join("red", "ann");
    tickwired_stop();
    build_faulty("crash in restore");
    START(&check, "tickwired", "--check-saves", "--state-dir", "state", "--game", "game.so");
    process_expect_failure(&check, 1, "2 of 2 saves");
    assert_contains(process_output(&check), "red: the dry run crashed with SIGABRT");
}

Test(saves, an_interrupted_step_says_how_far_it_got)
{
    START_LEDGER("--seed", "1");
    api(200, "POST " DEFAULT "/pause");
    double before = answer_number("tick");
    START(&ctl, "tickwire-ctl", "--admin", tickwired.admin, "step", "--ticks", "1000");
    AWAIT((api(200, "GET " DEFAULT), answer_number("tick") > before + 5), (void)0);
    api(200, "POST " DEFAULT "/pause");
    char expected[100];
    snprintf(expected, sizeof expected,
             "interrupted by a pause or a resume, after %.0f of 1000 ticks",
             answer_number("tick") - before);
    process_expect_failure(&ctl, 1, expected);
    tickwired_stop();
}

static unsigned long long number_after(const char *words)
{
    return strtoull(tickwired_await_log(words) + strlen(words), NULL, 10);
}

Test(saves, a_session_that_is_created_again_draws_other_numbers_from_a_logged_seed)
{
    build_faulty("");
    START_FAULTY("--workers", "1");
    api(201, "POST /v1/sessions {'name':'red'}");
    unsigned long long first = number_after("session red: drew ");
    char seed[32], first_line[64];
    snprintf(seed, sizeof seed, "%llu", number_after("session red has a new world, with seed "));
    snprintf(first_line, sizeof first_line, "session red: drew %llu ", first);
    api(200, "DELETE /v1/sessions/red");
    api(201, "POST /v1/sessions {'name':'red'}");
    const char *later;
    AWAIT((later = strstr(tickwired_await_log(first_line) + 1, "session red: drew ")), (void)0);
    cr_assert_null(strstr(later, first_line));
    tickwired_stop();

    START_FAULTY("--seed", seed);
    api(201, "POST /v1/sessions {'name':'red'}");
    cr_assert_eq(number_after("session red: drew "), first);
    tickwired_stop();
}
