/* The manager's state, and its list of hosts. */
#ifndef SERVER_HOSTING_TABLE_H
#define SERVER_HOSTING_TABLE_H

#include "server/hosting/host.h"

typedef struct reload_state {
    bool under_way;
    bool wanted;                   /* again, because the file may have changed meanwhile */
    request_queue waiting, served; /* for the next reload; for this one */
    uv_work_t work;
    loaded_game *code;
    bool dry_run_passed;
    uint32_t jobs_left; /* in this round */
    bool failed;
    error problem;
} reload_state;

struct session_manager {
    uv_loop_t *loop;
    uv_thread_t loop_thread;
    const manager_config *config;
    loaded_game *code; /* for new sessions */
    save_directory *saves;
    net *net; /* NULL once closing */
    workers *pool;

    ARRAY(session_host *) listed; /* those that can be found by name */
    uint32_t host_count;          /* with those that are being destroyed */
    uint32_t pacers_started;
    uint32_t ticking; /* right now */
    manager_totals totals;
    bool had_player; /* one that the game did not refuse */
    bool lost_progress;

    uint64_t opened_us, closed_us;
    uint64_t unlisted_us;       /* when a host last began to be destroyed */
    uint64_t drain_deadline_us; /* zero unless draining */
    uv_timer_t watchdog;
    reload_state reload;

    _Atomic(session_host *) done; /* a stack, onto which workers push hosts whose job is done */
    uv_async_t done_signal;
};

static inline bool is_loop_thread(const session_manager *self)
{
    uv_thread_t current = uv_thread_self();
    return uv_thread_equal(&self->loop_thread, &current);
}

/* Lists a host that has no session yet. */
session_host *table_add(session_manager *self, const char *name, const char *const *settings,
                        error *refusal);

/* Frees the name. The host is still counted until its session and its timer are gone. */
void table_unlist(session_manager *self, const session_host *host);

/* Lets the loop end, once a closed manager has no host and no reload left. */
void table_finish_if_closed(session_manager *self);

#endif
