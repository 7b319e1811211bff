/* A session as the daemon holds it: with a name, mail and the job that a worker does for it. */
#ifndef SERVER_HOSTING_HOST_H
#define SERVER_HOSTING_HOST_H

#include "common/cli/log.h"
#include "server/hosting/manager.h"
#include "server/hosting/pacer.h"
#include "server/loader/loader.h"
#include "server/saves/directory.h"
#include "server/workers/workers.h"

typedef enum room_job { ROOM_CREATE, ROOM_TICK, ROOM_CAPTURE, ROOM_VISIT, ROOM_DESTROY } room_job;

/* Each overrules those before it. */
typedef enum room_fate {
    ROOM_LIVES,
    ROOM_SLEEPS, /* it stood empty: saved as dormant, unless someone comes meanwhile */
    ROOM_STOPS,  /* with the daemon: saved */
    ROOM_FAILS,  /* its saves stay as they are */
    ROOM_ENDS,   /* its saves are deleted */
} room_fate;

typedef enum saving_stage {
    SAVING_IDLE,
    SAVING_PREPARES, /* on libuv's pool */
    SAVING_AWAITS_CAPTURE,
    SAVING_WRITES, /* on libuv's pool */
    SAVING_ERASES, /* on libuv's pool */
} saving_stage;

/* A room has one save under way at a time. */
typedef struct room_saving {
    saving_stage stage;
    bool wanted;
    bool settled; /* the disk has been told, or is being told, what the room's fate needs */
    uint64_t next_autosave_us;
    errand_queue waiting, served; /* for the next capture; for the one that is being written */

    /* The pool's or the worker's while either is at it. */
    uv_work_t work;
    size_t size_guess;
    save_bytes bytes;
    uint64_t tick;
    bool dormant, failed;
    error problem;
} room_saving;

typedef ARRAY(char *) setting_list; /* ended by NULL, unless it is empty */

/* What a session is made from. */
typedef struct room_recipe {
    const loaded_game *game;
    const save *source;   /* optional */
    session *predecessor; /* optional */
    bool dry_run;         /* it will be thrown away, so it is not heard from */
} room_recipe;

struct session_host {
    char name[TW_MAX_NAME + 1];
    session_manager *table;
    const manager_config *config;
    const executor *workers; /* optional */
    executor runner;         /* the same, as its sessions are given them */
    save_directory *saves;   /* NULL without a state directory */

    /* The loop thread's. */
    host_report report;
    struct game_code *code;
    message_batch arrivals; /* the next tick's inbox */
    uint64_t occupied_us;   /* when it last had a client */
    uint32_t clients;
    uint32_t steps; /* ticks to run though it is paused */
    room_fate fate;
    bool deserted;  /* it has no client, and the game knows */
    bool mail_lost; /* a CLOSE could not be posted, so the session would keep a ghost */
    bool busy;      /* with a worker */
    bool due;       /* its deadline has come */
    bool owes_turn; /* no other job has run since the last deadline */
    uv_timer_t timer;
    pacer pacer;
    uint64_t reported_dropped, reported_us;
    errand_queue visits, after_steps, after_end;
    room_saving saving;

    _Atomic uint64_t working_since_ns; /* zero unless a worker is at it */

    /* The worker's while the room is busy, and otherwise the loop thread's. */
    room_job job;
    bool failed, visit_is_over, kept;
    workers_task task;
    const loaded_game *game;
    session *session;
    setting_list settings;     /* its own, which override the daemon's */
    const room_recipe *recipe; /* while a session is being made */
    message_batch inbox, outbox;
    host_request *visit;
    uint64_t job_ns;
    error problem;
    session_host *next_done;
};

/* The format follows "session NAME", so it starts with a space or a colon. */
void room_log(const session_host *self, log_level level, const char *format, ...) PRINTF_LIKE(3);

/* A room without its session yet. NULL when memory runs out. */
session_host *host_create(const char *name, const manager_config *config,
                          const char *const *settings);
void host_free(session_host *self);

/* Where a busy room is, as the end of a sentence: the words, and then the system's name or "". */
typedef struct room_place {
    const char *words, *system;
} room_place;

/* Any thread, and safe in a signal handler. */
room_place room_locate(const session_host *self);

/* ---- For whichever thread has the room ---- */

/* Does the job, and sets `failed`. */
void room_work(session_host *self);

session *room_make_session(session_host *self, const room_recipe *recipe, error *problem);
bool room_capture(session_host *self, save_bytes *bytes, error *problem);

/* ---- For the loop thread ---- */

/* Posts the client's OPEN. */
bool host_admit(session_host *self, const admission *applicant, error *refusal);

/* False if there is no room for the letter. */
bool host_deliver(session_host *self, const message *item);

/* Turns what has arrived into the inbox of the next tick. */
void room_take_arrivals(session_host *self);

#endif
