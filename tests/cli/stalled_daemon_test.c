/* The real daemon, with standard output and error on a pipe that nobody reads. */
#include "tests/support/api.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reads the log only as far as the line that says where the daemon listens. */
static FILE *start_daemon(void)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    tickwired.pid = fork();
    if (!tickwired.pid) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        execl(PROGRAMS_FOLDER "/tickwired", "tickwired", "--game", "noisy", "--listen",
              "127.0.0.1:0", "--admin", "127.0.0.1:0", NULL);
        _exit(127);
    }
    close(ends[1]);
    FILE *log = fdopen(ends[0], "r");
    for (char line[1024]; !*tickwired.address;) {
        cr_assert(fgets(line, sizeof line, log), "the daemon exited");
        sscanf(line, "%*s info explorer and admin API at http://%31[^/]", tickwired.admin);
        sscanf(line, "%*s info listening on %31s", tickwired.address);
    }
    return log;
}

Test(stalled_daemon, sessions_the_admin_port_and_sigterm_go_on)
{
    FILE *log = start_daemon();
    expect_ticks(player_join(tickwired.address, NULL, "ann"), 10);
    api(HTTP_OK, "GET /metrics");
    assert_contains(api_text, "\ntickwire_dropped_log_lines_total ");
    cr_assert_null(strstr(api_text, "\ntickwire_dropped_log_lines_total 0"));

    players_leave();
    kill(tickwired.pid, SIGTERM);
    int status;
    AWAIT(waitpid(tickwired.pid, &status, WNOHANG), (void)0);
    cr_assert_eq(status, 0);
    fclose(log);
}
