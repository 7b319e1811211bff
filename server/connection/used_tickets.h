/* The tickets that have been used, each remembered until it expires. The zero set is empty. */
#ifndef SERVER_CONNECTION_USED_TICKETS_H
#define SERVER_CONNECTION_USED_TICKETS_H

#include "common/base/array.h"
#include "common/base/error.h"
#include "common/base/map.h"

enum {
    USED_TICKETS_MAX = 300000, /* which take 8 MiB */
    USED_TICKETS_MAX_CHANGES = 4096,
};

typedef struct used_ticket {
    uint64_t key;     /* the first bytes of its signature; never zero */
    uint32_t expires; /* zero if it was given back */
} used_ticket;

typedef ARRAY(used_ticket) used_ticket_list;

typedef struct used_tickets {
    hash_map expiries;     /* by key */
    uint32_t kept;         /* how many the last purge left */
    int64_t purge_seconds; /* when that was */

    /* For whoever keeps a copy that outlives the process. It takes the changes from here. They may
     * be incomplete, which shows as fewer than `version` has risen by. */
    bool is_persistent;
    uint64_t version;
    used_ticket_list changes;
} used_tickets;

/* False for a ticket that is used or expired, and for any while the set is full: it never forgets
 * early. Times are in seconds since 1970. */
bool used_tickets_add(used_tickets *self, const uint8_t *signature, double expires, int64_t unix_s,
                      error *refusal);

/* For a ticket whose client was not admitted, so that it can be used again. */
void used_tickets_remove(used_tickets *self, const uint8_t *signature);

/* Repeats a change of an earlier run. Each of these is false if memory runs out. */
bool used_tickets_replay(used_tickets *self, used_ticket change, int64_t unix_s);
bool used_tickets_list(const used_tickets *self, used_ticket_list *all);

void used_tickets_free(used_tickets *self);

#endif
