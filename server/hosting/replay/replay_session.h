/* The session of --replay, which plays a recording to spectators and to the explorer. */
#ifndef SERVER_HOSTING_REPLAY_REPLAY_SESSION_H
#define SERVER_HOSTING_REPLAY_REPLAY_SESSION_H

#include "server/hosting/replay/playback.h"

enum { REPLAY_MAX_SPEED = 1000 };

/* For a config with a `replay`, these take the place of creating a session and of its tick. Each
 * leaves its problem in the runner. */
bool replay_session_create(session_runner *runner);
bool replay_session_tick(session_runner *runner, uint64_t now_us);

/* A slice of a world job: true once the session is at that tick, with its players' views. */
bool replay_session_seek(session_runner *runner, uint64_t tick);

#endif
