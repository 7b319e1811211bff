/* The inside of the table of sessions, and what its files ask of one another. */
#ifndef SERVER_HOSTING_TABLE_H
#define SERVER_HOSTING_TABLE_H

#include "server/hosting/host.h"
#include "server/loader/loader.h"

/* One loading of the game. It is unloaded with its last user. */
typedef struct game_code {
    loaded_game loaded;
    uint32_t users;
} game_code;

typedef struct reloading {
    bool under_way;
    bool wanted;                  /* again, since the file may have changed meanwhile */
    errand_queue waiting, served; /* for the next; for this one */
    uv_work_t work;
    game_code *code;
    bool rehearsed;
    uint32_t moves_out; /* that sessions have yet to answer */
    bool failed;
    error problem;
} reloading;

struct session_manager {
    uv_loop_t *loop;
    const manager_config *config;
    game_code *code; /* for new sessions */
    save_directory *saves;
    net *net; /* NULL once closing */
    workers *pool;

    ARRAY(session_host *) listed; /* those that have their name */
    uint32_t alive;               /* with those that are being destroyed */
    uint32_t started;             /* ever */
    uint32_t ticking;             /* right now */
    manager_totals totals;
    bool has_seated; /* anyone, which a refusal by the game does not */
    bool lost_progress;

    uint64_t opened_us, closed_us;
    uint64_t unlisted_us;       /* when a room last went to be destroyed */
    uint64_t drain_deadline_us; /* zero unless draining */
    uv_timer_t watchdog;
    reloading reload;

    _Atomic(session_host *) done; /* a stack that the workers push onto */
    uv_async_t done_signal;
};

static inline uint64_t microseconds(double seconds)
{
    return (uint64_t)(seconds * 1e6);
}

/* ---- rooms.c ---- */

void rooms_unlist(session_manager *self, const session_host *item);

/* Frees a room whose session and timer are gone. */
void rooms_forget(session_manager *self, session_host *item);

/* Lets the loop end, once a closed table has no room and no reload left. */
void rooms_finish_if_closed(session_manager *self);

/* ---- course.c: what a room does next ---- */

/* Creates the session on a worker, or here and now. The second is false if that failed. */
void course_begin(session_host *item);
bool course_begin_now(session_host *item);

/* Call it whenever something has changed for the room. */
void course_advance(session_host *item);

void course_set_fate(session_host *item, room_fate fate);
void course_on_done_signal(uv_async_t *signal);

/* ---- saving.c ---- */

void saving_schedule(session_host *item, uint64_t now_us);

/* Takes whatever step needs no worker. True if the next is a ROOM_CAPTURE. */
bool saving_advance(session_host *item);
void saving_take_capture(session_host *item);

/* Whether the disk holds all that it ever will of a room that does not live on. */
bool saving_is_over(const session_host *item);

/* ---- code.c ---- */

/* With one user. The second also sees that it can start a new world. Any thread. */
game_code *code_load(const char *game, error *problem);
game_code *code_load_and_try(const manager_config *config, error *problem);
game_code *code_share(game_code *code);
void code_release(game_code *code); /* NULL is allowed */

/* ---- watchdog.c ---- */

void watchdog_start(session_manager *self);

#endif
