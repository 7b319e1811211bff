/* What a runner keeps for its session's journal. All zero without --journal. */
#ifndef SERVER_HOSTING_JOURNAL_STATE_H
#define SERVER_HOSTING_JOURNAL_STATE_H

#include "server/journal/writer.h"
#include "server/session/replay.h"

typedef struct journal_state {
    /* Any thread may use these. */
    journal_directory *directory;
    journal_writer *writer;
    atomic_bool wants_file; /* the next job ends by beginning one */

    session_record record; /* of the job that is running */
    bool is_recording;
    bool is_replaying;
    bool is_erased;       /* the session may yet go on, with a new file */
    bool at_startup;      /* no other session has ticked since this one last did */
    bool follows_failure; /* for the next file's header */

    /* From a recovery, for the host to take. */
    bool is_recovered;
    pending_list recovered;
} journal_state;

/* False when memory runs out. */
bool journal_state_init(journal_state *self, journal_directory *directory, const char *name,
                        bool at_startup);
void journal_state_free(journal_state *self);

/* What turns a captured world into the checkpoint of a new file. */
typedef struct journal_capture {
    journal_mark mark;
    journal_header header;
    session_record rest;
} journal_capture;

#endif
