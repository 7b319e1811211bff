/* The state directory: each session's last two saves, by its name. Any thread may call these, but
 * only one at a time for one name. They wait for the disk. */
#ifndef SERVER_SAVES_STORE_H
#define SERVER_SAVES_STORE_H

#include "server/saves/save.h"

typedef struct save_store save_store;

/* Whether store_open could use the directory, if no other daemon had it. It changes nothing. */
bool store_check(const char *path, error *problem);

/* Makes the directory if its parent exists, and locks it for as long as it is open. */
save_store *store_open(const char *path, error *problem);
void store_close(save_store *self); /* NULL is allowed */

/* Names are kept to what is safe in a file name, a log and a URL. No other reaches the disk. */
bool store_name_is_valid(const char *name);

/* How many sessions have a save. */
uint32_t store_count(const save_store *self);

/* Visits each session that has a save and was not dormant when that was written. */
bool store_list(save_store *self, void (*visit)(void *context, const char *name), void *context,
                error *problem);

/* Takes sealed bytes. After a crash at any moment, the store holds this save or the one before. */
bool store_write(save_store *self, const char *name, const save_bytes *bytes, bool dormant,
                 error *problem);

typedef enum store_result { STORE_FOUND, STORE_NOTHING, STORE_FAILED } store_result;

/* Opens the newest sound save, and the session is dormant no more. A file that is damaged or of a
 * newer version gets a name that is never written to, and the listener hears of it. */
store_result store_load(save_store *self, const char *name, save *found, save_listener listener,
                        error *problem);

/* Deletes the session's saves, but none that were set aside. */
bool store_erase(save_store *self, const char *name, error *problem);

#endif
