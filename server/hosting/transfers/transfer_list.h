/* Moves a party from one session to another, in the steps that server/calls/handoff.h draws. Until
 * the players depart, a failure changes nothing. After that they arrive back in the source. */
#ifndef SERVER_HOSTING_TRANSFERS_TRANSFER_LIST_H
#define SERVER_HOSTING_TRANSFERS_TRANSFER_LIST_H

#include "server/hosting/host/host_table.h"

/* Set the manager, and leave the rest zero. */
typedef struct transfer_list {
    session_manager *manager;
    struct transfer *first;
    uint64_t started;
} transfer_list;

/* Each takes one kind of handoff, and finishes its call. */
void transfer_list_start(transfer_list *self, service_call *call, const handoff *contents);
void transfer_list_reserved(transfer_list *self, service_call *call, const handoff *contents);
void transfer_list_departed(transfer_list *self, service_call *call, const handoff *contents);

/* Call it often while there is a `first`, and once more when the queue has been closed. */
void transfer_list_poll(transfer_list *self);

#endif
