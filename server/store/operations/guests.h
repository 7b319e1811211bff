/* Deletes the characters of guests who have not come back. Anyone can make up a guest key, so their
 * rows would otherwise only grow.
 *
 * A row's `absent_since_s` is NULL if it never expires. While a guest plays it is days ahead, and
 * autosaves keep it so. So it passes by itself after a crash, when no session gives the row up.
 */
#ifndef SERVER_STORE_OPERATIONS_GUESTS_H
#define SERVER_STORE_OPERATIONS_GUESTS_H

#include "server/store/operations/job.h"

typedef enum guest_presence {
    GUEST_PLAYING,
    GUEST_KEPT, /* in a world, which writes no more autosaves for it */
    GUEST_GONE,
} guest_presence;

/* Call it after each write of any character. Each guest who leaves expires a few others, so this
 * needs no timer, and no call does much work. */
void guests_note(store_job *job, const char *id, guest_presence presence);

/* Zero, or if this character may have been deleted, a version above any that it had. A dormant
 * world may still have a copy, which must neither come back nor pass for a new character's. */
uint64_t guests_version_without_row(database *db, const char *id);

#endif
