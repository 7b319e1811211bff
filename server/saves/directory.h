/* The save directory: each session's last two saves, by its name. Any thread may call these, but
 * only one at a time for one name. They wait for the disk. */
#ifndef SERVER_SAVES_DIRECTORY_H
#define SERVER_SAVES_DIRECTORY_H

#include "server/saves/save.h"

typedef struct save_directory save_directory;

/* Whether the directory could be opened if no other daemon had locked it. Changes nothing. */
bool save_directory_check(const char *path, error *problem);

/* Makes the directory if its parent exists, and locks it for as long as it is open. */
save_directory *save_directory_open(const char *path, error *problem);

/* Takes no lock, so it works beside a daemon. Only for listing and save_directory_read. */
save_directory *save_directory_open_read_only(const char *path, error *problem);
void save_directory_close(save_directory *self); /* NULL is allowed */

/* Whether the name is safe in a file name, a log and a URL. No other name reaches the disk. */
bool save_directory_name_is_valid(const char *name);

/* These two do not wait: how many sessions have a save, and whether this one has. A file that was
 * put there since the directory was opened counts once it has been loaded. */
uint32_t save_directory_count(save_directory *self);
bool save_directory_knows(save_directory *self, const char *name);

bool save_directory_has(const save_directory *self, const char *name);

/* A session's newest save. */
typedef struct save_entry {
    char name[TW_MAX_NAME + 1];
    bool dormant; /* when it was written */
    uint64_t bytes;
    int64_t saved_at; /* in seconds since 1970 */
} save_entry;

typedef ARRAY(save_entry) save_entries;

/* Sorted by name. The caller frees the entries, whether this fails or not. */
bool save_directory_list(const save_directory *self, save_entries *entries, error *problem);

/* Writes a finished save. After a crash at any moment, this save or the previous one is there. */
bool save_directory_write(save_directory *self, const char *name, const save_bytes *bytes,
                          bool dormant, error *problem);

typedef enum save_directory_result {
    SAVE_DIRECTORY_FOUND,
    SAVE_DIRECTORY_NOTHING,
    SAVE_DIRECTORY_FAILED
} save_directory_result;

/* Opens the newest valid save, and clears the session's dormant mark. A file that is damaged or of
 * a newer version is renamed so that it is never overwritten, and the listener is warned. */
save_directory_result save_directory_load(save_directory *self, const char *name, save *found,
                                          save_listener listener, error *problem);

/* Opens the same save as save_directory_load, and changes no file. FAILED if there is none but
 * damaged or newer ones. */
save_directory_result save_directory_read(const save_directory *self, const char *name, save *found,
                                          error *problem);

/* Deletes the session's saves and its crash record, but none that were set aside. */
bool save_directory_erase(save_directory *self, const char *name, error *problem);

/* That a session has crashed the daemon. */
typedef struct crash_record {
    uint64_t code_hash;
    uint8_t count; /* in a row */
} crash_record;

enum { CRASHES_TO_SET_ASIDE = 2 };

/* False if there is none. Writing is safe in a signal handler. */
bool save_directory_read_crash(const save_directory *self, const char *name, crash_record *record);
void save_directory_write_crash(const save_directory *self, const char *name, crash_record record);
void save_directory_clear_crash(const save_directory *self, const char *name);

#endif
