/* Finds the daemon that has a session, and if need be starts the session on one that has room. It
 * waits for a session that is on its way from one daemon to another. */
#ifndef SERVER_HOSTING_FLEET_PLACEMENT_H
#define SERVER_HOSTING_FLEET_PLACEMENT_H

#include "server/hosting/fleet/router.h"

typedef enum placement_goal {
    PLACEMENT_CHECK,   /* only that it is running or saved; the daemon may be zero */
    PLACEMENT_LOCATE,  /* where it runs just now, without waiting */
    PLACEMENT_FOLLOW,  /* where it runs */
    PLACEMENT_RESTORE, /* the same, but it may be dormant */
    PLACEMENT_CREATE,  /* the same, but it may be new */
    PLACEMENT_CREATE_NEW,
} placement_goal;

/* The reply is a failure's, with a tw_cause as its status; or else NULL. */
typedef void placement_handler(void *context, uint64_t daemon, const tw_reply *failure);

/* What it points to must last until `done`. */
typedef struct placement_request {
    const char *session, *caller;
    placement_goal goal;
    const char *const *settings; /* with these, even a running session is asked to "create" */
    bool for_client;             /* a failure does not quote the game */
    bool for_join;               /* it prefers this daemon, and waits for as long as a failover */
    uint64_t guest_address;      /* as in a host; optional */

    placement_handler *done; /* once, and perhaps before placement_start returns */
    void *context;
} placement_request;

void placement_start(router *self, const placement_request *request);

/* The least busy daemon that can take a session with so many players, or zero if there is none. It
 * is counted as having them until its next report. */
uint64_t placement_choose(router *self, uint32_t players);

/* Tries again those that are waiting. */
void placement_poll(router *self);

#endif
