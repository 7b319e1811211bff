/* A daemon that is started, or signalled, at an awkward time or in an awkward way. */
#include "tests/isolation/fixture.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(startup, .init = scratch_enter, .fini = scratch_remove);

static void save_two_sessions(void)
{
    build_faulty("");
    START_FAULTY("--state-dir", "state");
    ledger_join("red", "ann");
    ledger_join("blue", "bob");
    tickwired_stop();
}

static void signal_while_restoring(int number)
{
    START_LEDGER("--state-dir", "state");
    tickwired_stop();
    file_write("jam-setup", "");
    START(&tickwired, "tickwired", "--game", "ledger", "--state-dir", "state", "--listen",
          "127.0.0.1:0", "--admin", "off", "--stuck-timeout", "0.1");
    tickwired_await_log("session default has been stuck");
    kill(tickwired.pid, number);
    unlink("jam-setup");
}

Test(startup, a_signal_during_a_restore_is_acted_on)
{
    signal_while_restoring(SIGTERM);
    cr_assert_eq(process_wait(&tickwired), 0);
    assert_contains(process_log(&tickwired), "shutting down on SIGTERM");

    signal_while_restoring(SIGUSR1);
    cr_assert_eq(process_wait(&tickwired), 0);
    assert_contains(process_log(&tickwired), "shutting down: drained");

    signal_while_restoring(SIGHUP);
    tickwired_await_log("reloaded the game");
    tickwired_stop();
}

Test(startup, a_game_that_loops_as_it_loads_can_be_stopped)
{
    file_write("game.lua", "io.open('loading', 'w'):close() while true do end");
    START(&tickwired, "tickwired", "--game", "game.lua", "--listen", "127.0.0.1:0", "--admin",
          "off");
    AWAIT(file_exists("loading"), (void)0);
    kill(tickwired.pid, SIGHUP);
    kill(tickwired.pid, SIGTERM);
    process_expect_failure(&tickwired, 1, "stopped by SIGTERM while starting");
}

Test(startup, a_session_that_loops_as_it_is_restored_keeps_no_other_from_starting)
{
    save_two_sessions();
    build_faulty("loop in blue");
    START_FAULTY("--state-dir", "state", "--workers", "1", "--stuck-timeout", "1");
    tickwired_await_log("session blue has been stuck");
    expect_ticks(ledger_join("red", "ann"), 3);
    process_kill(&tickwired);
    players_leave();
}

Test(startup, closed_standard_descriptors_do_no_harm)
{
    pid_t child = fork();
    if (!child) {
        for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
            close(descriptor);
        execl(PROGRAMS_FOLDER "/tickwired", "tickwired", "--game", "ledger", "--state-dir", "state",
              "--autosave", "0.1", "--listen", "127.0.0.1:0", "--admin", "off", "--exit-when-empty",
              "--join-timeout", "60", (char *)NULL);
        _Exit(EXIT_FAILURE);
    }
    AWAIT(file_exists("state/default.save"), (void)0);
    kill(child, SIGTERM);
    int status;
    cr_assert(waitpid(child, &status, 0) == child && status == 0, "%x", status);
}

/* It is the name that a debugger reads from a core dump. */
Test(startup, a_loaded_game_is_named_after_its_file)
{
    build_faulty("");
    START_FAULTY("--workers", "1");
    char folder[PATH_MAX], expected[PATH_MAX + 32];
    cr_assert_not_null(getcwd(folder, sizeof folder));
    snprintf(expected, sizeof expected, " from %s/game.so\n", folder);
    tickwired_await_log(expected);
    tickwired_stop();
}

static long count_threads(void)
{
    char path[64], line[256];
    snprintf(path, sizeof path, "/proc/%d/status", tickwired.pid);
    FILE *status = fopen(path, "r");
    while (fgets(line, sizeof line, status) && strncmp(line, "Threads:", strlen("Threads:")) != 0)
        continue;
    fclose(status);
    return strtol(line + strlen("Threads:"), NULL, 10);
}

/* libuv would abort if it had no memory for one. */
Test(startup, the_first_save_needs_no_new_thread)
{
    START_LEDGER("--state-dir", "state", "--workers", "8");
    long before = count_threads();
    api(200, "POST " DEFAULT "/save");
    cr_assert_eq(count_threads(), before);
    tickwired_stop();
}
