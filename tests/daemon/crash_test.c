/* The last log line of a daemon whose game crashes. */
#include "tests/support/tickwired.h"

#include <sys/wait.h>

TestSuite(crash, .init = scratch_enter, .fini = scratch_remove);

static void expect_crash(const char *setting, const char *format, int signal_number,
                         const char *line)
{
    /* Otherwise a sanitizer handles the signal itself, and installs its own signal stacks. */
    const char *options = "handle_segv=0:handle_abort=0:use_sigaltstack=0";
    setenv("ASAN_OPTIONS", options, true);
    setenv("UBSAN_OPTIONS", options, true);
    START(&tickwired, "tickwired", "--listen", "127.0.0.1:0", "--admin", "off", "--workers", "2",
          "--game", "crash", "--set", setting, "--log-format", format);
    int status = tickwired_await_crash();
    assert_contains(process_log(&tickwired), line);
    cr_assert(WIFSIGNALED(status) && WTERMSIG(status) == signal_number);
}

Test(crash, the_signal_the_session_and_the_system_are_named)
{
    expect_crash("in=system", "text", SIGSEGV,
                 "Z error   session default crashed with SIGSEGV, in the system crash_on_tick\n");
}

Test(crash, a_stack_overflow_is_reported)
{
    expect_crash("in=recursion", "text", SIGSEGV, "SIGSEGV, in the system crash_on_tick\n");
}

Test(crash, a_crash_on_a_helper_thread_is_reported)
{
    expect_crash("in=helper", "text", SIGSEGV,
                 "session default crashed with SIGSEGV, in the system crash_on_helper\n");
}

Test(crash, a_crash_outside_a_tick_is_reported_in_the_log_format)
{
    expect_crash("in=setup", "json", SIGABRT,
                 "\"level\":\"error\",\"session\":\"default\",\"message\":\"session default "
                 "crashed with SIGABRT, in the callback setup\"}\n");
}
