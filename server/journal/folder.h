/* A session's folder of journals, NAME.journal, in the state directory. Its files are named by
 * serial numbers, and the newest that was begun is the one that counts. These wait for the disk. */
#ifndef SERVER_JOURNAL_FOLDER_H
#define SERVER_JOURNAL_FOLDER_H

#include "server/journal/file.h"

typedef struct journal_folder {
    int directory;
    char session[TW_MAX_NAME + 1];
} journal_folder;

journal_path journal_folder_path(const journal_folder *self);
journal_path journal_folder_file(const journal_folder *self, uint64_t serial);

/* The highest serial below `limit`, or zero if there is none. */
uint64_t journal_folder_newest(const journal_folder *self, uint64_t limit);

/* Oldest first, so that a crash cannot bring back an older world. */
void journal_folder_remove_older(const journal_folder *self, uint64_t limit);
void journal_folder_remove(const journal_folder *self);

enum { JOURNAL_MAX_KEPT = 8 };

/* Writes the parts as NAME.journal-REASON, beside the folder, in place of any such file. Of all
 * sessions' files for that reason, only the newest JOURNAL_MAX_KEPT remain. */
bool journal_folder_keep(const journal_folder *self, const char *reason, const journal_bytes *parts,
                         size_t count, journal_path *kept, error *problem);

/* Calls `found` with the name of each session that has a folder. */
bool journal_folder_list(int directory, void (*found)(void *context, const char *session),
                         void *context, error *problem);

/* What a session leaves in its folder when a step does not finish. */
typedef struct crash_note {
    bool is_failure;                   /* the game raised an error, and the process went on */
    char player[TW_MAX_PLAYER_ID + 1]; /* for whom a callback was running, or empty */
    journal_bytes step;                /* as far as it got */
} crash_note;

/* Safe in a signal handler. */
void crash_note_write(const journal_folder *folder, const crash_note *note);

/* False if there is none. The step points into `file`, which the caller frees. */
bool crash_note_read(const journal_folder *folder, crash_note *note, journal_bytes *file);
void crash_note_remove(const journal_folder *folder);

#endif
