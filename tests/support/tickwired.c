#include "tests/support/tickwired.h"

#include <sys/wait.h>

process tickwired;

void tickwired_stop(void)
{
    players_leave();
    process_stop(&tickwired);
}

const char *tickwired_await_log(const char *part)
{
    return process_await_log(&tickwired, part);
}

int tickwired_await_exit(void)
{
    siginfo_t ended = { 0 };
    AWAIT(ended.si_pid, (players_poll(),
                         waitid(P_PID, (id_t)tickwired.pid, &ended, WEXITED | WNOHANG | WNOWAIT)));
    players_leave();
    return process_wait(&tickwired);
}

int tickwired_await_crash(void)
{
    int status;
    AWAIT(waitpid(tickwired.pid, &status, WNOHANG), players_poll());
    tickwired.pid = 0;
    players_leave();
    return status;
}
