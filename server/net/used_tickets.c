#include "server/net/used_tickets.h"

#include <math.h>
#include <string.h>
#include <tickwire/cause.h>

static uint64_t key_of(const uint8_t *signature)
{
    uint64_t key;
    memcpy(&key, signature, sizeof key);
    return key | 1;
}

/* Removing moves a later cell into the gap, so the same place is looked at again. */
static void purge(spent_tickets *self, int64_t now)
{
    hash_map *expiries = &self->expiries;
    for (uint32_t i = 0; i < expiries->capacity; i++)
        while (expiries->cells[i].key && expiries->cells[i].value <= now)
            map_remove(expiries, expiries->cells[i].key);
    self->kept = expiries->count;
    self->purge_seconds = now;
}

bool spent_add(spent_tickets *self, const uint8_t *signature, double expires, int64_t now,
               error *refusal)
{
    hash_map *expiries = &self->expiries;
    /* It may have expired during the handshake, and its first use been forgotten. */
    if ((double)now >= expires)
        return error_fail_as(refusal, TW_CAUSE_TICKET, "the ticket has expired");
    if (map_get(expiries, key_of(signature)) != MAP_ABSENT)
        return error_fail_as(refusal, TW_CAUSE_TICKET,
                             "the ticket has been used already: each is good for one login");

    bool full = expiries->count == SPENT_MAX_TICKETS;
    if (now != self->purge_seconds && (full || expiries->count > 2 * self->kept))
        purge(self, now);
    if (expiries->count == SPENT_MAX_TICKETS)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the server remembers %d used tickets, and takes no more until "
                             "some expire",
                             SPENT_MAX_TICKETS);
    return map_put(expiries, key_of(signature), (uint32_t)fmin(ceil(expires), MAP_ABSENT - 1)) ||
           error_fail(refusal, "the server is out of memory");
}

void spent_refund(spent_tickets *self, const uint8_t *signature)
{
    map_remove(&self->expiries, key_of(signature));
}

void spent_free(spent_tickets *self)
{
    map_free(&self->expiries);
}
