/* The state directory: each session's last two saves, by its name. Any thread may call these, but
 * only one at a time for one name. They wait for the disk. */
#ifndef SERVER_SAVES_DIRECTORY_H
#define SERVER_SAVES_DIRECTORY_H

#include "server/saves/save.h"

typedef struct save_directory save_directory;

/* Whether store_open could use the directory, if no other daemon had it. It changes nothing. */
bool save_directory_check(const char *path, error *problem);

/* Makes the directory if its parent exists, and locks it for as long as it is open. */
save_directory *save_directory_open(const char *path, error *problem);
void save_directory_close(save_directory *self); /* NULL is allowed */

/* Names are kept to what is safe in a file name, a log and a URL. No other reaches the disk. */
bool save_directory_name_is_valid(const char *name);

/* How many sessions have a save. */
uint32_t save_directory_count(const save_directory *self);

/* Visits each session that has a save and was not dormant when that was written. */
bool save_directory_list(save_directory *self, void (*visit)(void *context, const char *name),
                         void *context, error *problem);

/* Takes sealed bytes. After a crash at any moment, the store holds this save or the one before. */
bool save_directory_write(save_directory *self, const char *name, const save_bytes *bytes,
                          bool dormant, error *problem);

typedef enum save_directory_result {
    SAVE_DIRECTORY_FOUND,
    SAVE_DIRECTORY_NOTHING,
    SAVE_DIRECTORY_FAILED
} save_directory_result;

/* Opens the newest sound save, and the session is dormant no more. A file that is damaged or of a
 * newer version gets a name that is never written to, and the listener hears of it. */
save_directory_result save_directory_load(save_directory *self, const char *name, save *found,
                                          save_listener listener, error *problem);

/* Deletes the session's saves, but none that were set aside. */
bool save_directory_erase(save_directory *self, const char *name, error *problem);

#endif
