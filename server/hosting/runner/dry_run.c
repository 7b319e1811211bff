#define _GNU_SOURCE
#include "server/hosting/runner/dry_run.h"

#include "common/cli/clock.h"

#include <errno.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WORLD_BYTES_PER_SECOND =
        10 << 20, /* that a step is given time for; restoring is many times faster */
    LOCATION_TIMEOUT_US = 500000,
};

/* Not uv_spawn, whose fork would stall every thread while it copies the daemon's page tables.
 * Returns an errno. */
static int spawn(dry_run *self, int childs_end)
{
    const char *program = self->config->program ? self->config->program : "/proc/self/exe";
    char *const arguments[] = { "tickwired", DRY_RUN_ARGUMENT, NULL };
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&files);
    posix_spawnattr_init(&attributes);

    /* In its own process group, a terminal's Ctrl-C does not reach it, and its children end with
     * it. */
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int failure = posix_spawn_file_actions_adddup2(&files, childs_end, DRY_RUN_DESCRIPTOR);
    if (!failure)
        failure = posix_spawn_file_actions_addclosefrom_np(&files, DRY_RUN_DESCRIPTOR + 1);
    if (!failure)
        failure = posix_spawn(&self->child, program, &files, &attributes, arguments, environ);
    posix_spawn_file_actions_destroy(&files);
    posix_spawnattr_destroy(&attributes);
    return failure;
}

static bool start_child(dry_run *self, error *problem)
{
    int ends[2];
    int failure = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    if (!failure) {
        self->to_child = (channel){ ends[0], .cancelled = self->cancelled };
        failure = spawn(self, ends[1]);
        close(ends[1]);
        if (failure)
            close(ends[0]);
    }
    return !failure ||
           error_fail(problem, "cannot start a process for the dry run: %s", strerror(failure));
}

/* Returns its wait status. */
static int end_child(dry_run *self)
{
    int status = 0;
    kill(-self->child, SIGKILL);
    while (waitpid(self->child, &status, 0) < 0 && errno == EINTR)
        continue;
    close(self->to_child.socket);
    self->child = 0;
    return status;
}

void dry_run_end(dry_run *self)
{
    if (self->child)
        end_child(self);
}

static double begin_step(dry_run *self, size_t size)
{
    double timeout_s = self->timeout_s + (double)size / WORLD_BYTES_PER_SECOND;
    self->to_child.deadline_us = clock_now_us() + microseconds(timeout_s);
    return timeout_s;
}

/* For a step that got no answer. */
static bool explain_silence(dry_run *self, double timeout_s, frame *answer, error *problem)
{
    bool is_late = clock_now_us() >= self->to_child.deadline_us, is_located = false;
    if (is_late) {
        kill(self->child, DRY_RUN_TIMEOUT_SIGNAL);
        self->to_child.deadline_us = clock_now_us() + LOCATION_TIMEOUT_US;
        is_located = channel_receive(&self->to_child, answer) && answer->kind == FRAME_INTERRUPTED;
    }
    int status = end_child(self);
    if (self->cancelled && *self->cancelled)
        return error_fail(problem, "the server is shutting down");
    if (is_late)
        return error_fail(problem,
                          "the dry run was still running after %.3g s (see --dry-run-timeout)%s%s",
                          timeout_s, is_located ? ", " : "", is_located ? answer->text.items : "");
    if (WIFEXITED(status))
        return error_fail(problem, "the dry run exited with the status %d", WEXITSTATUS(status));
    return error_fail(problem, "the dry run was ended by SIG%s", sigabbrev_np(WTERMSIG(status)));
}

/* `sent` says whether the child took the whole step. `files` is for those that it sends back. */
static bool await_answer(dry_run *self, bool sent, double timeout_s, game_files *files,
                         error *problem)
{
    frame answer = { 0 };
    bool answered, has_memory = true;
    while ((answered = sent && channel_receive(&self->to_child, &answer)) &&
           answer.kind == FRAME_FILE && files)
        has_memory &= frame_add_file(&answer, files);

    if (!answered) {
        explain_silence(self, timeout_s, &answer, problem);
    } else if (answer.kind == FRAME_INTERRUPTED) {
        error_set(problem, "the dry run crashed with %s, %s", (const char *)answer.bytes.items,
                  answer.text.items);
        end_child(self);
    } else if (answer.kind != FRAME_PASSED || !has_memory) {
        error_set(problem, "%s", has_memory ? answer.text.items : "out of memory");
    }
    frame_free(&answer);
    return answered && answer.kind == FRAME_PASSED && has_memory;
}

static bool send_config(const channel *to_child, const manager_config *config)
{
    for (const char *const *setting = config->settings; *setting; setting++)
        if (!channel_send(to_child, FRAME_SETTING, 0, *setting, NULL, 0))
            return false;
    return channel_send(to_child, FRAME_SEED, config->seed, "", NULL, 0) &&
           channel_send(to_child, FRAME_MAX_ENTITIES, config->max_entities, "", NULL, 0) &&
           channel_send(to_child, FRAME_MAX_PLAYERS, config->port.max_clients, "", NULL, 0);
}

bool dry_run_load(dry_run *self, game_files *files, error *problem)
{
    if (!start_child(self, problem))
        return false;
    double timeout_s = begin_step(self, 0);
    bool sent = send_config(&self->to_child, self->config) &&
                (!files->complete || channel_send_files(&self->to_child, files)) &&
                channel_send(&self->to_child, FRAME_LOAD, 0, self->config->game, NULL, 0);
    return await_answer(self, sent, timeout_s, files->complete ? NULL : files, problem);
}

bool dry_run_world(dry_run *self, const char *name, const save_bytes *world, uint32_t seconds,
                   error *problem)
{
    size_t size = world ? world->count : 0;
    double timeout_s = begin_step(self, size);
    self->to_child.deadline_us += seconds ? DRY_RUN_MAX_PLAY_US : 0;
    bool sent = channel_send(&self->to_child, FRAME_WORLD, seconds, name,
                             world ? world->items : NULL, size);
    return await_answer(self, sent, timeout_s, NULL, problem);
}

bool dry_run_unload(dry_run *self, error *problem)
{
    double timeout_s = begin_step(self, 0);
    return await_answer(self, channel_send(&self->to_child, FRAME_UNLOAD, 0, "", NULL, 0),
                        timeout_s, NULL, problem);
}
