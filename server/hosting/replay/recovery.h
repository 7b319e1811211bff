/* Brings a session back from its journal. Whatever is wrong with the journal, the saves are not
 * touched, and a journal that cannot be used to its end is kept under another name. */
#ifndef SERVER_HOSTING_REPLAY_RECOVERY_H
#define SERVER_HOSTING_REPLAY_RECOVERY_H

#include "server/hosting/runner/runner.h"

typedef struct recovery {
    session_runner *runner;
    journal_path path;
    journal_bytes file;
    journal_contents contents;
    save checkpoint;
    bool is_usable; /* those two are open */
    bool is_behind; /* clients may have seen steps that it lacks */

    bool has_crashed;
    crash_note crash;
    journal_bytes crash_file;
} recovery;

/* Finds the journal that follows `saved`, which is NULL if there is no save. False, with the
 * runner's problem, if a file could not be read. Close it in either case, and do not move it until
 * then. */
bool recovery_open(recovery *self, session_runner *runner, const save *saved);

/* Gives the runner its session, and is true, if there is a journal that the game can restore. */
bool recovery_run(recovery *self);

void recovery_close(recovery *self);

#endif
