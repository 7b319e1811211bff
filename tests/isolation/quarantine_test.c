/* A session that crashes the daemon does not do so at each start. */
#include "tests/isolation/fixture.h"

#include <unistd.h>

TestSuite(quarantine, .init = scratch_enter, .fini = scratch_remove);

static void start(void)
{
    START_FAULTY("--state-dir", "state");
}

static void expect_set_aside(bool expected)
{
    api(200, "GET /v1/saves");
    for (size_t i = 0; i < json_array_size(answer_at("saves")); i++) {
        const json_t *entry = json_array_get(answer_at("saves"), i);
        bool is_red = strcmp(json_string_value(json_object_get(entry, "name")), "red") == 0;
        cr_assert_eq(json_is_true(json_object_get(entry, "set_aside")), is_red && expected, "%s",
                     api_text);
    }
}

static void crash_from_saved_state(const char *name)
{
    build_faulty("");
    start();
    ledger_join(name, "doom");
    ledger_join("blue", "bob");
    api(200, "POST /v1/sessions/%s/save", name);
    api(200, "POST /v1/sessions/blue/save");
    file_write("armed", "");
    tickwired_await_crash();
}

Test(quarantine, a_save_that_crashes_is_set_aside_until_the_code_is_fixed)
{
    crash_from_saved_state("red");
    start();
    tickwired_await_log(
        "session red was not restored: it has crashed the daemon, and is set aside because "
        "the dry run crashed with SIGABRT, in the system misbehave");
    tickwired_await_log("session blue restored");
    expect_set_aside(true);
    expect_closed(ledger_connect("red", "ann"), "the session failed");
    api(400, "POST /v1/sessions {'name':'red'}");
    expect_ticks(ledger_join("blue", "bob"), 70);

    build_faulty("fixed in all");
    api(200, "POST /v1/reload");
    expect_ticks(ledger_join("red", "ann"), 70);
    tickwired_await_log("session red restored");
    expect_set_aside(false);
    tickwired_stop();
    cr_assert_not(file_exists("state/red.crashed"));
}

Test(quarantine, the_daemon_starts_without_a_default_session_that_is_set_aside)
{
    crash_from_saved_state("default");
    start();
    tickwired_await_log("session default was not restored: it has crashed the daemon");
    expect_ticks(ledger_join("blue", "bob"), 3);
    api(200, "DELETE /v1/sessions/default");
    expect_ticks(ledger_join(NULL, "ann"), 70);
    tickwired_stop();
}

Test(quarantine, one_crash_by_a_player_is_forgiven_and_a_second_is_not)
{
    build_faulty("");
    start();
    ledger_join("red", "ann");
    api(200, "POST /v1/sessions/red/save");
    ledger_connect("red", "crash");
    tickwired_await_crash();

    start();
    tickwired_await_log("session red restored");
    ledger_connect("red", "exit");
    tickwired_await_crash();
    assert_contains(process_log(&tickwired),
                    "session red crashed with a call to exit, in the callback join");

    start();
    tickwired_await_log(
        "session red was not restored: it has crashed the daemon, and is set aside until");
    expect_set_aside(true);
    api(201, "POST /v1/sessions {'name':'red'}");
    expect_ticks(ledger_join("red", "ann"), 3);
    tickwired_stop();
}
