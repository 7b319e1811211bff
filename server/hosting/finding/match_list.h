/* The calls that wait for a quick match. Rounds put them in the store's queue, and take back their
 * results. One round is under way at a time. */
#ifndef SERVER_HOSTING_FINDING_MATCH_LIST_H
#define SERVER_HOSTING_FINDING_MATCH_LIST_H

#include "server/directory/find_request.h"
#include "server/hosting/finding/directory.h"

/* Each finishes the call, now or later. A client's has its player's id under "player". */
void match_list_add(directory *self, service_call *call, const find_request *wanted);
void match_list_cancel(directory *self, service_call *call, tw_entity cancelled);

/* Drops those whose callers have gone, and starts a round if it is time. Returns whether to poll
 * again. */
bool match_list_poll(directory *self);

void match_list_free(directory *self);

#endif
