/* The manager's state, which all of its parts share. */
#ifndef SERVER_HOSTING_HOST_MANAGER_STATE_H
#define SERVER_HOSTING_HOST_MANAGER_STATE_H

#include "common/base/map.h"
#include "server/directory/guess_limit.h"
#include "server/hosting/host/character_queue.h"
#include "server/hosting/host/host.h"

#include <stdatomic.h>

typedef struct world_copy {
    char session[TW_MAX_NAME + 1];
    save_bytes bytes;
} world_copy;

typedef struct reload_state {
    bool under_way;
    bool wanted;                   /* again, because the file may have changed meanwhile */
    request_queue waiting, served; /* for the next reload; for this one */
    uint32_t jobs_left;            /* in this round */

    /* During the dry run, these belong to its thread. */
    uv_work_t work;
    double timeout_s;
    ARRAY(world_copy) worlds;
    game_files files;
    const game_file *edited; /* optional: of the running code; `files` has its new text */
    loaded_game *code;       /* once the dry run has passed */
    bool failed;
    error problem;
} reload_state;

typedef struct directory directory;
typedef struct router router;

struct session_manager {
    uv_loop_t *loop;
    uv_thread_t loop_thread;
    const manager_config *config;
    loaded_game *code; /* for new sessions */
    save_directory *saves;
    journal_set *journals;      /* NULL without --journal */
    fleet *fleet;               /* NULL unless the store is shared */
    stored_saves *stored_saves; /* likewise; they then take the place of the directory's */
    net *net;                   /* NULL once closing */
    workers *pool;
    dispatcher jobs;
    services *services;          /* NULL once closed */
    character_queue *characters; /* one of them owns it */
    directory *directory;        /* one of them */
    router *router;              /* likewise; NULL without a fleet */
    uint32_t listings, match_requests;
    guess_limit guesses;

    ARRAY(session_host *) hosts; /* those that can be found by name */
    hash_map by_name; /* their indices, by a keyed hash that clients cannot make collide */
    uint8_t name_key[16];
    session_host *destroying; /* those whose sessions are being destroyed, by `next_destroying` */
    uint32_t host_count;      /* with those that are being destroyed */
    uint32_t pacers_started;
    uint32_t ticking; /* right now */
    manager_totals totals;
    bool had_player; /* one that the game did not refuse */
    bool lost_progress;
    bool starting;
    bool has_resumed;      /* the transfers that its journals held */
    bool is_finished;      /* it has drained, or is no longer needed */
    bool will_restart;     /* it is closing, and its players may resume in the next process */
    error startup_problem; /* why the default session could not be created */
    atomic_bool closing;
    double slowest_start_s; /* of any session */
    void (*on_file)(const char *path);

    uint64_t opened_us, closed_us;
    uint64_t expecting_since_us; /* of manager_expect_players, or zero */
    uint64_t last_destroy_us;    /* when a host last began to be destroyed */
    uint64_t drain_deadline_us;  /* zero unless draining */
    uv_timer_t watchdog;
    reload_state reload;
};

static inline bool is_loop_thread(const session_manager *self)
{
    uv_thread_t current = uv_thread_self();
    return uv_thread_equal(&self->loop_thread, &current);
}

static inline bool manager_keeps_saves(const session_manager *self)
{
    return self->saves || self->stored_saves;
}

#endif
