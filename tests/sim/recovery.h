/* A journal in memory: one checkpoint, and the steps since. It aborts if memory runs out. */
#ifndef TESTS_SIM_RECOVERY_H
#define TESTS_SIM_RECOVERY_H

#include "server/saves/save.h"
#include "server/session/replay.h"

/* The zero value is empty. It must not move while a session records into it. */
typedef struct recovery {
    save_bytes checkpoint;
    session_record record;
} recovery;

/* Starts recording if need be, and forgets all that came before. */
void recovery_checkpoint(recovery *self, session *live);
void recovery_free(recovery *self);

/* A session from the checkpoint, which is replaying. The config needs only its game. The second
 * runs all the steps too, and gives NULL if one differs. */
session *recovery_restore(const recovery *self, session_config config, error *problem);
session *recovery_replay(const recovery *self, session_config config, error *problem);

/* Whether each saved component is on the same entities, in the same order. */
bool recovery_rows_are_equal(tw_world *one, tw_world *other);

#endif
