/* A journal in memory: one checkpoint, and the steps since. It aborts if memory runs out. */
#ifndef TESTS_SIM_RECOVERY_H
#define TESTS_SIM_RECOVERY_H

#include "server/saves/save.h"
#include "server/session/replay/replay.h"

/* The zero value is empty. It must not move while a session records into it. */
typedef struct recovery {
    save_bytes world;
    byte_array exact;
    session_record record;
} recovery;

/* Starts recording if need be, and forgets all that came before. */
void recovery_checkpoint(recovery *self, session *live);
void recovery_free(recovery *self);

/* Goes on past any difference, and then goes live for a tick. False if anything is refused. */
bool recovery_run_to_the_end(const recovery *self, tw_game game);

/* A session that has run all the steps, or NULL if one differs. The config needs only its game. */
session *recovery_replay(const recovery *self, session_config config, error *problem);

/* Whether each saved component is on the same entities, in the same order. */
bool recovery_rows_are_equal(tw_world *one, tw_world *other);

#endif
