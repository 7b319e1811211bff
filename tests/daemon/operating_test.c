/* The real daemon's configuration, and its warnings to the operator. */
#include "tests/daemon/fixture.h"

#include <sys/stat.h>
#include <unistd.h>

TestSuite(operating, .init = scratch_enter, .fini = scratch_remove);

Test(operating, a_stuck_session_is_reported_with_its_system)
{
    file_write("jam", "");
    START_LEDGER("--stuck-timeout", "0.3");
    ledger_connect("red", "jam");
    tickwired_await_log("s, in the system jam");
    tickwired_await_log("session red has been stuck for");
    unlink("jam");
    tickwired_await_log("session red is no longer stuck");
    tickwired_stop();
}

Test(operating, max_entities_limits_a_session)
{
    START(&tickwired, "tickwired", "--check-config", "--game", "ledger", "--max-entities", "9");
    process_expect_failure(&tickwired, 1, "limited to 9 entities");
}

Test(operating, a_config_file_is_checked_without_touching_the_state_directory)
{
    file_write("game.ini",
               "game = ledger\nstate-dir = state\nlog-format = json\n[set]\nentries = 3\n");
    START(&tickwired, "tickwired", "--config", "game.ini", "--check-config");
    cr_assert(process_wait(&tickwired) == 0 && !file_exists("state"));
    START(&tickwired, "tickwired", "--config", "game.ini", "--check-config", "--set", "entries=x");
    process_expect_failure(&tickwired, 1, "\"level\":\"error\"");
    START(&tickwired, "tickwired", "--check-config", "--ticket-secret-file", "absent");
    process_expect_failure(&tickwired, 1, "absent");

    setenv("TICKWIRE_CONFIG", "game.ini", true);
    setenv("TICKWIRE_STATEDIR", "hidden", true);
    START_DAEMON(&tickwired, "--workers", "1");
    tickwired_await_log(
        "\"session\":\"default\",\"message\":\"session default: edition 1 finds 3 whole");
    tickwired_await_log("the variable TICKWIRE_STATEDIR is no option");
    cr_assert_null(strstr(tickwired.text, "hidden"));
    tickwired_stop();
}

#define CHECK_STATE_DIR(self, path) \
    START(self, "tickwired", "--check-config", "--game", "ledger", "--state-dir", path)

Test(operating, a_check_refuses_a_state_directory_that_could_not_be_used)
{
    file_write("plain", "");
    cr_assert(mkdir("odd", 0700) == 0 && mkdir("odd/lock", 0700) == 0 &&
              symlink("nowhere", "dangling") == 0);
    static const char *const cases[][2] = {
        { "absent/state", "cannot make the state directory absent/state: No such file" },
        { "plain", "cannot use the state directory plain: Not a directory" },
        { "plain/state", "plain/state: Not a directory" },
        { "dangling", "dangling: No such file" },
        { "odd", "cannot write in the state directory odd: Is a directory" },
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        CHECK_STATE_DIR(&tickwired, cases[i][0]);
        process_expect_failure(&tickwired, 1, cases[i][1]);
    }
}

Test(operating, a_check_passes_while_a_daemon_uses_the_directory)
{
    static process check;
    START_LEDGER("--state-dir", "state");
    CHECK_STATE_DIR(&check, "state/");
    cr_assert_eq(process_wait(&check), 0, "%s", process_log(&check));
    tickwired_stop();
}
