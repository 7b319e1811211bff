/* The inside of the table of sessions, and what its files ask of one another. */
#ifndef SERVER_ROOMS_TABLE_H
#define SERVER_ROOMS_TABLE_H

#include "server/loader/loader.h"
#include "server/rooms/room.h"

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

struct rooms {
    uv_loop_t *loop;
    const rooms_config *config;
    game_code *code; /* for new sessions */
    save_store *saves;
    net *net; /* NULL once closing */
    workers *pool;

    ARRAY(room *) listed; /* those that have their name */
    uint32_t alive;       /* with those that are being destroyed */
    uint32_t started;     /* ever */
    uint32_t ticking;     /* right now */
    rooms_totals totals;
    bool has_seated; /* anyone, which a refusal by the game does not */
    bool lost_progress;

    uint64_t opened_us, closed_us;
    uint64_t unlisted_us;       /* when a room last went to be destroyed */
    uint64_t drain_deadline_us; /* zero unless draining */
    uv_timer_t watchdog;
    reloading reload;

    _Atomic(room *) done; /* a stack that the workers push onto */
    uv_async_t done_signal;
};

static inline uint64_t microseconds(double seconds)
{
    return (uint64_t)(seconds * 1e6);
}

/* ---- rooms.c ---- */

void rooms_unlist(rooms *self, const room *item);

/* Frees a room whose session and timer are gone. */
void rooms_forget(rooms *self, room *item);

/* Lets the loop end, once a closed table has no room and no reload left. */
void rooms_finish_if_closed(rooms *self);

/* ---- course.c: what a room does next ---- */

/* Creates the session on a worker, or here and now. The second is false if that failed. */
void course_begin(room *item);
bool course_begin_now(room *item);

/* Call it whenever something has changed for the room. */
void course_advance(room *item);

void course_set_fate(room *item, room_fate fate);
void course_on_done_signal(uv_async_t *signal);

/* ---- saving.c ---- */

void saving_schedule(room *item, uint64_t now_us);

/* Takes whatever step needs no worker. True if the next is a ROOM_CAPTURE. */
bool saving_advance(room *item);
void saving_take_capture(room *item);

/* Whether the disk holds all that it ever will of a room that does not live on. */
bool saving_is_over(const room *item);

/* ---- code.c ---- */

/* With one user. The second also sees that it can start a new world. Any thread. */
game_code *code_load(const char *game, error *problem);
game_code *code_load_and_try(const rooms_config *config, error *problem);
game_code *code_share(game_code *code);
void code_release(game_code *code); /* NULL is allowed */

/* ---- watchdog.c ---- */

void watchdog_start(rooms *self);

#endif
