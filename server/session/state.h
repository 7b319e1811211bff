/* What a session is made of, for the files of this folder. */
#ifndef SERVER_SESSION_STATE_H
#define SERVER_SESSION_STATE_H

#include "protocol/base/map.h"
#include "protocol/wire/message.h"
#include "server/replication/replication.h"
#include "server/session/session.h"
#include "server/session/settings.h"

typedef struct seat {
    uint32_t connection;
    tw_entity player;
    subscriber *mirror;
    const char *failure; /* why it must be dropped, or NULL */
    uint64_t input_tick; /* when the input last came */
    uint64_t input[];    /* a block of the input's layout */
} seat;

typedef enum session_stage { STAGE_SETUP, STAGE_START, STAGE_RUNNING } session_stage;

struct session {
    session_config config;
    tw_game game;
    settings chosen;
    tw_session_options options;
    session_stage stage;
    error last_error;          /* before it runs, the first one, which stops it */
    uint64_t quiet_until_tick; /* about that error */

    tw_world *world;
    replication *mirrors;
    message_writer welcome;

    ARRAY(seat *) seats;
    hash_map seat_by_connection; /* its number, plus one, to a place in `seats` */
    hash_map seat_by_player;

    uint64_t log_second;
    uint32_t lines_logged; /* in that second of ticks */
    uint64_t game_ns, replication_ns;
};

/* Within a limit on lines a second, so that one game cannot flood the host's log. */
void session_log(session *self, session_log_level level, const char *line);

/* Fills in the defaults. */
void session_take_options(session *self, const tw_session_options *wanted);

#endif
