/* Copies the sessions' labels and counts of players to the store. Changes are gathered, so a busy
 * daemon writes a few times a second, and one whose game has no label never does. */
#ifndef SERVER_HOSTING_FINDING_LISTING_QUEUE_H
#define SERVER_HOSTING_FINDING_LISTING_QUEUE_H

#include "server/hosting/finding/directory.h"

/* Call it after each of the host's jobs. The label is NULL if it has none, or is about to stop. */
void listing_queue_note(directory *self, session_host *host, const char *label);

/* Writes what has changed, if it is time. Returns whether to poll again. */
bool listing_queue_poll(directory *self);

void listing_queue_free(directory *self);

#endif
