/* Restores a session from a checkpoint. checkpoint.c also has session_capture, which writes one. */
#ifndef SERVER_SESSION_REPLAY_CHECKPOINT_H
#define SERVER_SESSION_REPLAY_CHECKPOINT_H

#include "server/session/state.h"

/* Before the world exists, in place of settings_init: takes the configuration from the config's
 * `exact`, and leaves the rest of that in `rest`. The session is now replaying. */
bool checkpoint_read_config(session *self, byte_reader *rest, error *problem);

/* After the game's `start` or `restore`, whose effects it undoes. */
bool checkpoint_read_state(session *self, byte_reader rest, error *problem);

#endif
