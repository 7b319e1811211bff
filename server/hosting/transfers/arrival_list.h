/* The destination's side of transfers from other daemons. The source's daemon calls it with the
 * handoffs RESERVE, and then CANCEL or ARRIVE, whose `session` is the destination.
 *
 * An arrival raises the version of each row once more. The source can take the party back only by
 * the same write, so the store decides between them even if a remote call is lost. */
#ifndef SERVER_HOSTING_TRANSFERS_ARRIVAL_LIST_H
#define SERVER_HOSTING_TRANSFERS_ARRIVAL_LIST_H

#include "server/hosting/host/host_table.h"

#define ARRIVAL_SERVICE "arrivals"

typedef struct arrival_list {
    session_manager *manager;
    struct arrival *first;
} arrival_list;

/* Finishes the call, now or later. */
void arrival_list_start(arrival_list *self, service_call *call, const handoff *contents);

/* For each RESERVED of this daemon's sessions. */
void arrival_list_reserved(arrival_list *self, const handoff *contents);

/* Gives up the slots of those that do not come. */
void arrival_list_poll(arrival_list *self);

#endif
