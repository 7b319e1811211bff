/* The state that the directory's files share. */
#ifndef SERVER_HOSTING_FINDING_DIRECTORY_H
#define SERVER_HOSTING_FINDING_DIRECTORY_H

#include "server/calls/directory_call.h"
#include "server/hosting/host/host_table.h"
#include "server/services/own_calls.h"

struct directory {
    service base;
    session_manager *manager;
    own_calls calls;
    uint64_t daemon; /* the number in its rows */

    /* It runs only while there is something to poll. */
    uv_timer_t timer;
    uv_timer_cb poll;

    /* listing_queue.c's. */
    struct queued_listing *first_listing, *last_listing;
    bool is_writing_listings;
    uint64_t next_listings_us;

    /* match_list.c's. */
    ARRAY(struct waiter *) waiters; /* by id */
    uint64_t last_waiter_id;
    bool is_in_round, has_match_changes;
    uint64_t round_us; /* when the last began */

    uint32_t lookups; /* of clients, under way */
};

void directory_wake(directory *self);

/* Starts a call for one of the store's operations, which has `keys` entries of its own. */
control_writer *directory_begin_operation(directory *self, const char *operation, uint32_t keys);

/* A call to the directory that is made for a client has its "connection". Otherwise zero. */
uint32_t directory_client_of(const service_call *call);

/* Each finishes a call to the directory. A client's failure has its tw_cause as the status. */
void directory_answer(service_call *call, const char *name);
void directory_refuse(service_call *call, const error *reason);

/* Starts the session for that call, with the settings of its request, and then finishes the call.
 * Without a name, it is a new one with a code. */
void directory_create(directory *self, service_call *call, const char *name);

#endif
