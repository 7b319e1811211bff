/* The session of --replay, which plays a recording to spectators and to the explorer. */
#ifndef SERVER_HOSTING_REPLAY_REPLAY_SESSION_H
#define SERVER_HOSTING_REPLAY_REPLAY_SESSION_H

#include "server/hosting/replay/playback.h"

enum { REPLAY_MAX_SPEED = 1000 };

/* For a config with a `replay`, these take the place of creating a session and of its tick. Each
 * leaves its problem in the runner. */
bool replay_session_create(session_runner *runner);
bool replay_session_tick(session_runner *runner, uint64_t now_us);

/* For a world job. A seek takes the place of any that is under way. The second does a slice of it,
 * and is true once the session has arrived, with its players' views. */
void replay_session_begin_seek(session_runner *runner, uint64_t tick);
bool replay_session_seek(session_runner *runner);

#endif
