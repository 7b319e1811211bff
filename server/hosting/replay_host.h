/* The two uses of a recording: to host it as the daemon's session, and to check it. */
#ifndef SERVER_HOSTING_REPLAY_HOST_H
#define SERVER_HOSTING_REPLAY_HOST_H

#include "server/hosting/playback.h"

enum { REPLAY_MAX_SPEED = 1000 };

/* For a config with a `replay`, these take the place of creating a session and of its tick. Each
 * leaves its problem in the runner. */
bool replay_host_create(session_runner *runner);
bool replay_host_tick(session_runner *runner, uint64_t now_us);

/* A slice of a world job: true once the session is at that tick, with its players' views. */
bool replay_host_seek(session_runner *runner, uint64_t tick);

/* Runs the config's whole recording on this thread, and prints the result. False at the first tick
 * that differs or fails. */
bool replay_check(const manager_config *config, error *problem);

#endif
