/* What a daemon of a fleet needs to reach sessions on other daemons: the state that remote_calls.h,
 * placement.h, redirects.h and relocation.h share. Use them from the loop's thread. */
#ifndef SERVER_HOSTING_FLEET_ROUTER_H
#define SERVER_HOSTING_FLEET_ROUTER_H

#include "common/base/bytes.h"
#include "server/hosting/fleet/fleet.h"
#include "server/hosting/host/host_table.h"

/* The messages that wait to be sent to one daemon. */
typedef struct remote_batch {
    uint64_t to;
    byte_writer messages;
} remote_batch;

/* A login that has gone to a session on another daemon, which its resume token does not name. */
typedef struct forwarding {
    uint64_t login, since_us;
    char session[TW_MAX_NAME + 1];
} forwarding;

struct router {
    service base; /* it takes no calls, but is closed with the services */
    session_manager *manager;
    own_calls calls;
    uv_timer_t timer;

    /* remote_calls.c's. */
    control_writer outgoing;
    ARRAY(remote_batch) batches;
    size_t unsent_bytes;
    uint64_t last_number;
    uint64_t first_sent_number, last_sent_number; /* of the latest call to the store */
    bool is_sending;
    struct remote_call *newest_call;
    byte_array incoming; /* the start of a batch */

    struct placement *postponed; /* placement.c's */

    /* redirects.c's. */
    daemon_contact contact;
    ARRAY(forwarding) forwardings;
    hash_map forwardings_by_login; /* their indices */
    uint64_t next_expiry_us;
    uint32_t waiting_resumes;   /* that look for their sessions */
    uint64_t expected_until_us; /* clients may yet come to be redirected */
};

/* Whether the session can take a player or a call here and now. NULL cannot. */
static inline bool router_is_here(const session_host *host)
{
    return host && host->created && !host_is_closing(host) && !host->successor;
}

#endif
