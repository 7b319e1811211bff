/* Records what a session hears, and runs it again. A session is a function of a checkpoint and the
 * steps that follow it. A step is one tick, or one edit between ticks. docs/formats.md has both
 * formats.
 *
 * A replay runs no replication. What the game can observe of that is in the steps instead. */
#ifndef SERVER_SESSION_REPLAY_REPLAY_H
#define SERVER_SESSION_REPLAY_REPLAY_H

#include "common/base/bytes.h"
#include "server/session/session.h"

typedef struct session_record {
    byte_array steps;
    byte_array secrets; /* the login tokens, which are in no step or checkpoint */
} session_record;

/* Between steps. From now on each step is appended to `into`, which the caller empties between
 * steps. During a step it holds the step so far, which replays up to a crash. A session that is
 * recording already goes on. A reload's successor is not recording. */
bool session_record_start(session *self, session_record *into, error *problem);
void session_record_stop(session *self);

/* Between steps, while recording or replaying: appends all that a save of the world lacks. A save
 * with `steps` as its label's `exact` is a checkpoint, which session_config can restore. */
bool session_capture(session *self, session_record *checkpoint, error *problem);

/* While replaying: the secrets of the checkpoint, or of the steps that follow. Without them `admit`
 * sees a placeholder, and the recorded verdict stands. False when memory runs out. */
bool session_give_secrets(session *self, const uint8_t *secrets, size_t size);

typedef enum replay_status {
    REPLAY_SAME,
    REPLAY_DIFFERS, /* the step has run, and the problem names its tick and components */
    REPLAY_FAILED,  /* the step is malformed, or the game has failed */
} replay_status;

/* For a session that was created from a checkpoint. Runs the step at the cursor, which starts at
 * zero and is below `size`, and moves the cursor past it. */
replay_status session_replay(session *self, const uint8_t *steps, size_t size, size_t *cursor,
                             error *problem);

/* Ends a replay, as a step of its own. Connected players become away, and may resume. What the old
 * host had under way is given up: waiting logins, reserved slots and open calls. */
bool session_go_live(session *self, uint64_t run, error *problem);

bool session_is_replaying(const session *self);

/* What the game last gave to tw_session_record. */
bool session_wants_recording(const session *self);

/* Without running them: the last tick that the steps hold, or `before` if they hold none. */
uint64_t session_last_tick_of(const uint8_t *steps, size_t size, uint64_t before);

#endif
