/* Moves a runner's session through a recording, or through a journal. Use it within a job. */
#ifndef SERVER_HOSTING_REPLAY_PLAYBACK_H
#define SERVER_HOSTING_REPLAY_PLAYBACK_H

#include "server/hosting/runner/runner.h"
#include "server/journal/tail.h"
#include "server/session/replay/spectators.h"

typedef struct indexed_record {
    journal_kind kind;
    bool is_start; /* a checkpoint that does not follow from the steps before it */
    uint32_t offset, size;
    uint64_t tick; /* the last that has run by its end */
} indexed_record;

/* Where the next step is. */
typedef struct playback_place {
    uint32_t record;
    size_t cursor;
} playback_place;

struct playback {
    journal_tail file;
    journal_status ending; /* of the file, when it was last read */
    ARRAY(indexed_record) records;
    bool expects_start, is_closed, has_crash;
    uint64_t first_tick, last_tick; /* the second is the last that finished */

    playback_place place;
    bool has_failed;  /* so only a seek can go on */
    error difference; /* the earliest so far, or empty */
    uint64_t difference_tick;

    /* A checkpoint from shortly before the last seek's goal, so that stepping back is quick. */
    save_bytes bookmark;
    playback_place bookmark_place;
    uint64_t bookmark_tick;

    /* For replay_session.c. */
    spectator_list spectators;
    double speed, due_ticks;
    bool is_shown;   /* since the world last changed */
    bool is_seeking; /* and stands still between the slices */
    uint64_t seek_goal;
};

/* Gives the runner its playback, and a session at the first tick. Close it in either case, after
 * that session has been destroyed. */
bool playback_open(session_runner *runner, const char *path, error *problem);
void playback_close(session_runner *runner);

/* Takes in what has been added to the file. */
void playback_refresh(playback *self);

/* Runs the next tick and the edits before it. False if no tick is left, or the session has failed.
 * A tick that crashed is run only if that is asked for. */
bool playback_step(session_runner *runner, bool runs_crash);

/* Goes towards the state just after that tick, or the nearest that there is, for about this long.
 * True once it has arrived or has failed. The runner may have another session afterwards. */
bool playback_seek(session_runner *runner, uint64_t tick, uint64_t budget_us);

static inline uint64_t playback_tick(const session_runner *runner)
{
    return tw_world_tick(session_world(runner->session));
}

#endif
