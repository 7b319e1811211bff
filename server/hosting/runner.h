/* A session, and all that a job on it may touch. One thread owns a runner at a time: a worker
 * during a job, and the loop's thread between jobs. */
#ifndef SERVER_HOSTING_RUNNER_H
#define SERVER_HOSTING_RUNNER_H

#include "common/cli/log.h"
#include "server/hosting/crash.h"
#include "server/hosting/request.h"
#include "server/loader/loader.h"
#include "server/net/net.h"
#include "server/saves/directory.h"
#include "server/session/session.h"

#define DEFAULT_SESSION_NAME "default"

/* How the daemon hosts its sessions. docs/hosting.md explains each member, as an option. */
typedef struct manager_config {
    const char *game;
    const char *const *settings; /* "key=value", ended by NULL */
    uint64_t seed;
    host_port listen;
    connections_config port; /* without its callbacks */
    const char *state_dir;   /* optional */
    uint32_t workers;
    uint32_t max_sessions, max_entities, max_saves;
    double autosave_s; /* zero for never */
    double empty_timeout_s, stuck_timeout_s, drain_timeout_s, join_timeout_s;
    bool exit_when_empty;
} manager_config;

static inline uint64_t microseconds(double seconds)
{
    return (uint64_t)(seconds * 1e6);
}

typedef ARRAY(char *) setting_list; /* ended by NULL, unless it is empty */

/* A world as bytes, on its way to the disk. */
typedef struct captured_world {
    save_bytes bytes;
    uint64_t tick;
    bool failed;
    error problem;
} captured_world;

typedef enum job_kind { JOB_CREATE, JOB_TICK, JOB_CAPTURE, JOB_WORLD, JOB_DESTROY } job_kind;

typedef struct runner_job {
    job_kind kind;
    captured_world *capture; /* for JOB_CAPTURE */
    host_request *request;   /* for JOB_WORLD */
    bool complete; /* the result: CREATE or TICK succeeded, or WORLD needs no more calls */
    uint64_t duration_ns;
} runner_job;

typedef struct session_runner {
    /* Any thread may read these. */
    char name[TW_MAX_NAME + 1];
    const manager_config *config;
    save_directory *saves; /* NULL without a state directory */
    activity activity;
    _Atomic uint64_t job_started_ns; /* zero between jobs */

    executor workers; /* for its sessions */
    const loaded_game *game;
    session *session;
    setting_list settings; /* its own, which override the daemon's */
    bool kept;             /* it runs while it is empty */
    uint64_t restored_tick;
    message_batch inbox, outbox;
    error problem; /* why it failed */
} session_runner;

/* Without its session yet. The pool and the settings are optional. False when memory runs out;
 * free it in either case. */
bool runner_init(session_runner *self, const char *name, const manager_config *config,
                 const executor *pool, const char *const *settings);
void runner_free(session_runner *self);

/* Any thread. The format follows "session NAME", so it starts with a space or a colon. */
void runner_log(const session_runner *self, log_level level, const char *format, ...)
    PRINTF_LIKE(3);

void runner_run(session_runner *self, runner_job *job);

/* For a world job: moves the session to other code, with its world and its players. A dry run only
 * checks that this would work, and changes nothing. */
bool runner_reload(session_runner *self, const loaded_game *game, bool dry_run, error *problem);

/* Loads the game, and checks that it can start a new world. Any thread. */
loaded_game *runner_try_game(const manager_config *config, error *problem);

#endif
