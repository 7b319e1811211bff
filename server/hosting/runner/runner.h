/* A session, and all that a job on it may touch. One thread owns a runner at a time: a worker
 * during a job, and the loop's thread between jobs. */
#ifndef SERVER_HOSTING_RUNNER_RUNNER_H
#define SERVER_HOSTING_RUNNER_RUNNER_H

#include "common/cli/log.h"
#include "server/hosting/runner/crash.h"
#include "server/hosting/runner/quarantine.h"
#include "server/hosting/runner/request.h"
#include "server/hosting/runner/runner_journal.h"
#include "server/hosting/runner/stored_saves.h"
#include "server/session/session.h"

typedef ARRAY(char *) setting_list; /* ended by NULL, unless it is empty */

typedef struct recorder recorder;
typedef struct playback playback;

struct session_runner {
    /* Any thread may read these. */
    char name[TW_MAX_NAME + 1];
    const manager_config *config;
    save_directory *saves;      /* NULL without a state directory */
    stored_saves *stored_saves; /* in a fleet */
    activity activity;
    _Atomic uint64_t job_started_ns; /* zero between jobs */

    executor workers; /* for its sessions */
    loaded_game *game;
    uint64_t seed;
    quarantine quarantine;
    session *session;
    setting_list settings; /* its own, which override the daemon's */
    bool kept;             /* it runs while it is empty */
    bool restored, set_aside;
    acquire_result acquired; /* in a fleet */
    bool has_lost_save;      /* its newest could not be used */
    uint64_t restored_tick;
    uint64_t run; /* as in session_config */
    message_batch inbox, outbox, calls;
    runner_journal journal; /* the recorder shares its `record` */
    recorder *recorder;     /* NULL until a recording is asked for */
    playback *playback;     /* NULL unless the session is a replay */
    bool game_wants_recording;
    bool mutes_game; /* while it runs ticks again, whose lines have been logged before */
    error problem;   /* why it failed */
};

/* Without its session yet. The pool and the settings are optional. False when memory runs out;
 * free it in either case. */
bool runner_init(session_runner *self, const char *name, const manager_config *config,
                 const executor *pool, const char *const *settings);
void runner_free(session_runner *self);

/* Any thread. The format follows "session NAME", so it starts with a space or a colon. */
void runner_log(const session_runner *self, log_level level, const char *format, ...)
    PRINTF_LIKE(3);

/* Each gives the runner its session, or else its problem. The last is then replaying. */
void runner_create_new(session_runner *self);
void runner_restore(session_runner *self, const save *world);
void runner_restore_exactly(session_runner *self, const save *checkpoint);

/* These are for a world job. A capture has yet to be finished. A checkpoint's secrets replace those
 * in `secrets`, which is optional. A reload moves the session to other code, with its world and its
 * players. */
bool runner_capture(session_runner *self, save_bytes *bytes, error *problem);
bool runner_capture_checkpoint(session_runner *self, save_bytes *bytes, byte_array *secrets,
                               error *problem);
bool runner_reload(session_runner *self, loaded_game *game, error *problem);

/* After its first tick, a trial plays until either limit is reached. */
typedef struct trial_length {
    uint32_t game_seconds;
    uint64_t real_us;
} trial_length;

/* Makes a session for a dry run, from a save or as a new world, runs it, and destroys it. Without a
 * length it runs no tick. */
bool runner_try_world(const manager_config *config, const loaded_game *game, const char *name,
                      const save *world, const trial_length *length, error *problem);

#endif
