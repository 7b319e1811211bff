#include "tests/support/process.h"

#include "tests/support/await.h"
#include "tests/support/players.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

void process_start(process *self, const char *const *arguments)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", PROGRAMS_FOLDER, arguments[0]);
    if (self->out && !self->pid) {
        fclose(self->out);
        fclose(self->err);
    }
    self->out = tmpfile();
    self->err = tmpfile();
    cr_assert(self->out && self->err);

    self->pid = fork();
    if (self->pid != 0) {
        cr_assert_gt(self->pid, 0);
        return;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(self->out), STDOUT_FILENO);
    dup2(fileno(self->err), STDERR_FILENO);
    execv(path, (char *const *)arguments);
    _exit(127);
}

static const char *read_all(process *self, FILE *file)
{
    ssize_t size = pread(fileno(file), self->text, sizeof self->text - 1, 0);
    self->text[size > 0 ? size : 0] = '\0';
    return self->text;
}

const char *process_output(process *self)
{
    return read_all(self, self->out);
}

const char *process_log(process *self)
{
    return read_all(self, self->err);
}

const char *process_await_log(process *self, const char *part)
{
    AWAIT_OR_FAIL(strstr(process_log(self), part), players_poll(), "'%s' is not in: %s", part,
                  self->text);
    return strstr(self->text, part);
}

void process_await_listening(process *self)
{
    static const char prefix[] = "listening on 127.0.0.1:";
    const char *line;
    AWAIT(line || waitpid(self->pid, NULL, WNOHANG), line = strstr(process_log(self), prefix));
    cr_assert_not_null(line, "the daemon exited: %s", process_log(self));
    self->port = (uint16_t)strtoul(line + strlen(prefix), NULL, 10);
    snprintf(self->address, sizeof self->address, "127.0.0.1:%hu", self->port);
    line = strstr(self->text, "http://");
    if (line)
        sscanf(line, "http://%31[^/]", self->admin);
    line = strstr(self->text, "play in a browser at ");
    if (line)
        sscanf(line, "%*[^/]//%31[^/]", self->web);
}

void process_kill(process *self)
{
    cr_assert_gt(self->pid, 0);
    kill(self->pid, SIGKILL);
    cr_assert_eq(waitpid(self->pid, NULL, 0), self->pid);
    self->pid = 0;
}

int process_wait(process *self)
{
    int status;
    pid_t ended;
    AWAIT(ended, ended = waitpid(self->pid, &status, WNOHANG));
    cr_assert(ended == self->pid && WIFEXITED(status), "it was killed: %s", process_log(self));
    self->pid = 0;
    return WEXITSTATUS(status);
}

void process_stop(process *self)
{
    cr_assert_gt(self->pid, 0);
    kill(self->pid, SIGTERM);
    int status = process_wait(self);
    cr_assert_eq(status, 0, "exit status %d: %s", status, process_log(self));
}

const char *process_expect_success(process *self)
{
    int status = process_wait(self);
    cr_assert_eq(status, 0, "%s", process_log(self));
    return process_output(self);
}

void process_expect_failure(process *self, int status, const char *cause)
{
    int actual = process_wait(self);
    const char *log = process_log(self);
    cr_assert_eq(actual, status, "exit status %d: %s", actual, log);
    assert_contains(log, cause);
    cr_assert_str_eq(strchr(log, '\n'), "\n", "not one line: %s", log);
}
