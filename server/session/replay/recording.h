/* Begins and ends the steps of a session that records, and starts and stops the recording. */
#ifndef SERVER_SESSION_REPLAY_RECORDING_H
#define SERVER_SESSION_REPLAY_RECORDING_H

#include "server/session/state.h"

/* Only if steps are recorded. Client packets are left out; their effects follow in the step. */
void recording_begin_tick(session *self, const message_batch *inbox);

/* After each tick or edit, whether it is recorded, replayed or neither. */
void recording_end_step(session *self);

#endif
