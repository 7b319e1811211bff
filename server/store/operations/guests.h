/* Deletes the characters of guests who have not come back. Anyone can make up a guest key, so their
 * rows would otherwise only grow. A table lists the guests that no session holds, and since when.
 */
#ifndef SERVER_STORE_OPERATIONS_GUESTS_H
#define SERVER_STORE_OPERATIONS_GUESTS_H

#include "server/store/operations/job.h"

/* Call it when a character's holder changes. Each guest who leaves expires a few others, so this
 * needs no timer, and no call does much work. */
void guests_note_holder(store_job *job, const char *id, const char *holder);

/* Zero, or if this character may have been deleted, a version above any that it had. A dormant
 * world may still have a copy, which must neither come back nor pass for a new character's. */
uint64_t guests_version_without_row(database *db, const char *id);

#endif
