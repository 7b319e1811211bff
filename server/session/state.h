/* What a session is made of, for the files of this folder. */
#ifndef SERVER_SESSION_STATE_H
#define SERVER_SESSION_STATE_H

#include "server/session/events.h"
#include "server/session/rewind.h"
#include "server/session/seats.h"
#include "server/session/session.h"
#include "server/session/settings.h"

#define SESSION_OUT_OF_MEMORY "the server ran out of memory"

typedef enum session_stage {
    STAGE_UNBORN, /* the game has not seen the world */
    STAGE_SETUP,
    STAGE_START,
    STAGE_RUNNING,
    STAGE_ENDING, /* after this tick */
    STAGE_ENDED,
    STAGE_BROKEN,
} session_stage;

struct session {
    session_config config;
    tw_game game;
    settings chosen;
    tw_session_options asked;   /* by the game */
    tw_session_options options; /* with the defaults */
    session_stage stage;
    error ending;              /* why it ended or broke */
    error last_error;          /* before it runs, the first one, which stops it */
    uint64_t quiet_until_tick; /* about that error */

    tw_world *world;
    uint64_t tick; /* that is running, or else that runs next */
    replication *mirrors;
    control_writer schema;
    uint64_t schema_id;

    seating seats;
    hash_map player_indices; /* by the hash of a player's id */
    hash_map departed;       /* players who are despawned, and may still own something */
    postings unsorted;       /* this tick's events */
    past history;

    message_batch *outbox; /* during a tick */
    bool out_of_memory;
    control_writer message; /* room for whichever is being written */
    tw_connection connection;

    uint64_t log_second;
    uint32_t lines_logged; /* in that second of ticks */
    uint64_t saves_asked, game_ns, replication_ns;
};

/* The session that a function of <tickwire/game.h> was called for, or else NULL and an error. */
session *session_of(tw_world *world, const char *function);

/* Within a limit on lines a second, so that one game cannot flood the host's log. */
void session_log(session *self, session_log_level level, const char *line);

/* Adds to those given before, and fills in the defaults. */
void session_take_options(session *self, const tw_session_options *wanted);

/* These set `out_of_memory` if they must. The first posts what is in `message`. */
void session_post_message(session *self, uint32_t connection);
void session_post_close(session *self, uint32_t connection, const error *reason);
void session_post_lost(session *self, uint32_t connection, const error *reason);

static inline const catalog *session_catalog(const session *self)
{
    return replication_catalog(self->mirrors);
}

#endif
