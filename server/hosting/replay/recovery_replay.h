/* Replays a journal's steps in a runner, as far as they give the hashes that they gave before. */
#ifndef SERVER_HOSTING_REPLAY_RECOVERY_REPLAY_H
#define SERVER_HOSTING_REPLAY_RECOVERY_REPLAY_H

#include "server/hosting/runner/runner.h"

/* Gives the runner a live session, or else its problem. If a step differs or fails, the session is
 * from before that step, and `difference` says what was wrong. No call of the steps is made. */
bool recovery_replay(session_runner *runner, const save *checkpoint,
                     const journal_contents *journal, error *difference);

#endif
