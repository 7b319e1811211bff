/* The tickets that have been used, each remembered until it expires. The zero set is empty. */
#ifndef SERVER_CONNECTION_USED_TICKETS_H
#define SERVER_CONNECTION_USED_TICKETS_H

#include "common/base/error.h"
#include "common/base/map.h"

enum { USED_TICKETS_MAX = 300000 }; /* which take 8 MiB */

typedef struct used_tickets {
    hash_map expiries;     /* from the first bytes of a signature */
    uint32_t kept;         /* how many the last purge left */
    int64_t purge_seconds; /* when that was */
} used_tickets;

/* False for a ticket that is used or expired, and for any while the set is full: it never forgets
 * early. Times are in seconds since 1970. */
bool used_tickets_add(used_tickets *self, const uint8_t *signature, double expires, int64_t unix_s,
                      error *refusal);

/* For a ticket whose client was not admitted, so that it can be used again. */
void used_tickets_remove(used_tickets *self, const uint8_t *signature);

void used_tickets_free(used_tickets *self);

#endif
