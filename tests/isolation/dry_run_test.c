/* Whatever new code does, the old code runs on and the next reload works. */
#include "tests/isolation/fixture.h"

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(dry_run, .init = scratch_enter, .fini = scratch_remove);

static void expect_refused(const char *order, const char *cause)
{
    build_faulty("");
    START_FAULTY("--workers", "1");
    tw_client *ann = ledger_join("red", "ann");
    build_faulty(order);
    kill(tickwired.pid, SIGHUP);
    assert_contains(tickwired_await_log("the reload failed, and the old code runs on"), cause);
    cr_assert_null(strstr(process_log(&tickwired), "session red crashed"));
    expect_ticks(ann, 3);

    build_faulty("");
    api(200, "POST /v1/reload");
    expect_ticks(ann, 3);
    tickwired_stop();
}

Test(dry_run, a_loop_in_a_system_is_named)
{
    expect_refused("loop in tick", "(see --dry-run-timeout), in the system misbehave");
}

Test(dry_run, a_loop_in_start_is_named)
{
    expect_refused("loop in start", "(see --dry-run-timeout), in the callback start");
}

Test(dry_run, a_loop_as_the_game_loads_or_unloads_is_refused)
{
    expect_refused("loop in load", "while the game was being loaded or unloaded");
    expect_refused("loop in unload", "while the game was being loaded or unloaded");
}

Test(dry_run, a_loop_with_signals_blocked_is_refused)
{
    expect_refused("hide in restore", "was still running after");
}

Test(dry_run, a_crash_is_named)
{
    expect_refused("crash in tick", "the dry run crashed with SIGABRT, in the system misbehave");
    expect_refused("crash in stop", "the dry run crashed with SIGABRT, in the callback stop");
}

Test(dry_run, an_exit_is_named)
{
    expect_refused("exit in restore", "crashed with a call to exit, in the callback restore");
    expect_refused("vanish in tick", "the dry run exited with the status 3");
}

Test(dry_run, a_library_of_full_length_that_is_partly_written_is_refused)
{
    build_faulty("");
    START_FAULTY("--watch");
    tw_client *ann = ledger_join(NULL, "ann");
    struct stat whole;
    cr_assert(stat("game.so", &whole) == 0 && truncate("game.so", whole.st_size / 20) == 0 &&
              truncate("game.so", whole.st_size) == 0);
    tickwired_await_log("the old code runs on: cannot load the game: the file is cut short");
    build_faulty("");
    tickwired_await_log("reloaded the game");
    expect_ticks(ann, 3);
    tickwired_stop();
}

Test(dry_run, sessions_tick_while_it_loops_and_a_shutdown_does_not_wait_for_it)
{
    build_faulty("");
    START_FAULTY("--workers", "1", "--dry-run-timeout", "1000", "--state-dir", "state");
    tw_client *ann = ledger_join("red", "ann");
    build_faulty("loop in tick");
    kill(tickwired.pid, SIGHUP);
    expect_ticks(ann, 30);
    tickwired_stop();
    cr_assert(file_exists("state/red.save"));
}

Test(dry_run, a_reload_saves_in_case_the_new_code_fails_later)
{
    build_faulty("");
    START_FAULTY("--state-dir", "state", "--autosave", "3600");
    cr_assert_not(file_exists("state/default.save"));
    api(200, "POST /v1/reload");
    AWAIT(file_exists("state/default.save"), (void)0);
    tickwired_stop();
}

Test(dry_run, a_session_that_loops_leaves_the_others_to_run_and_be_reloaded)
{
    for (const char *const *workers = (const char *const[]){ "1", "3", NULL }; *workers;
         workers++) {
        build_faulty("");
        START_FAULTY("--workers", *workers, "--stuck-timeout", "1");
        tw_client *ann = ledger_join("red", "ann");
        ledger_connect("blue", "loop");
        ledger_connect("green", "loop");
        tickwired_await_log("session blue has been stuck");
        tickwired_await_log("session green has been stuck");
        expect_ticks(ann, 10);
        api(200, "GET /healthz");
        api(200, "POST /v1/reload");
        cr_assert_str_eq(answer_text("warning"), "Stuck sessions stay on the old code: 2.");
        tickwired_await_log("session blue is stuck, and stays on the old code");
        expect_ticks(ann, 3);
        process_kill(&tickwired);
        players_leave();
    }
}

Test(dry_run, code_that_loops_only_in_the_real_reload_stops_no_later_one)
{
    build_faulty("");
    START_FAULTY("--workers", "1", "--stuck-timeout", "1");
    tw_client *ann = ledger_join("red", "ann");
    ledger_join("blue", "bob");
    build_faulty("loop in blue");
    api(409, "POST /v1/reload");
    assert_contains(api_text, "session blue: it is stuck in the new code");
    build_faulty("");
    api(200, "POST /v1/reload");
    expect_ticks(ann, 3);
    process_kill(&tickwired);
    players_leave();
}

static void write_script(const char *top_level, const char *update)
{
    char source[512];
    snprintf(source, sizeof source,
             "local tw = require 'tickwire' %s\n"
             "local Count = tw.behaviour('Count', { n = 'i32' })\n"
             "function Count:update() %s end\n"
             "function game.start() tw.spawn { Count = true } end",
             top_level, update);
    file_write("game.lua", source);
}

Test(dry_run, a_loop_in_a_script_is_named)
{
    write_script("local game = tw.game { name = 'g' }", "");
    START_FAULTY("--game", "game.lua");
    write_script("local game = tw.game { name = 'g' }", "while true do end");
    api(409, "POST /v1/reload");
    assert_contains(api_text, "in the system Count");
    write_script("local game = tw.game { name = 'g' }", "self.n = 1");
    api(200, "POST /v1/reload");
    tickwired_stop();
}

Test(dry_run, the_daemon_loads_the_bytes_that_were_tried)
{
    write_script("local game = tw.game { name = 'g' }", "");
    START_FAULTY("--game", "game.lua");
    write_script(
        "local game = tw.game { name = 'g' } "
        "local file = io.open('game.lua', 'w') file:write('while true do end') file:close()",
        "");
    api(200, "POST /v1/reload");
    tickwired_stop();
}

Test(dry_run, a_scripts_library_and_nested_modules_are_watched)
{
    build_faulty("");
    cr_assert_eq(mkdir("rules", 0700), 0);
    file_write("rules/speed.lua", "return 1");
    write_script("local game = tw.game { name = 'g', library = './game.so' } require 'rules.speed'",
                 "");
    START_FAULTY("--game", "game.lua", "--watch");
    REPEAT_FOR(0.3, (void)0); /* for the first look at the files */
    build_faulty("crash in load");
    tickwired_await_log("the old code runs on: the dry run crashed");
    build_faulty("");
    tickwired_await_log("reloaded the game");
    file_write("rules/speed.lua", "return nonsense here");
    tickwired_await_log("the old code runs on: rules/speed.lua");
    tickwired_stop();
}
