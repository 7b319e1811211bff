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
void save_directory_close(save_directory *self); /* NULL is allowed */

/* Whether the name is safe in a file name, a log and a URL. No other name reaches the disk. */
bool save_directory_name_is_valid(const char *name);

/* How many sessions have a save. */
uint32_t save_directory_count(const save_directory *self);

/* Visits each session that has a save and was not dormant when that was written. */
bool save_directory_list(save_directory *self, void (*visit)(void *context, const char *name),
                         void *context, error *problem);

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

/* Deletes the session's saves, but none that were set aside. */
bool save_directory_erase(save_directory *self, const char *name, error *problem);

#endif
