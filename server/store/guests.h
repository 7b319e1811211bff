/* Deletes the characters of guests who have not come back. Anyone can make up a guest key, so their
 * rows would otherwise only grow. A table lists the guests that no session holds, and since when.
 */
#ifndef SERVER_STORE_GUESTS_H
#define SERVER_STORE_GUESTS_H

#include "server/store/job.h"

/* Call it when a character's holder changes. Each guest who leaves expires a few others, so this
 * needs no timer, and no call does much work. */
void guests_note_holder(store_job *job, const char *id, const char *holder);

/* The highest version of any character that was deleted. A new row starts above it, because a
 * dormant world may still have a copy of the old one. */
uint64_t guests_expired_version(database *db);

#endif
