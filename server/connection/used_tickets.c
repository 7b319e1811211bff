#include "server/connection/used_tickets.h"

#include "common/base/little_endian.h"

#include <math.h>
#include <tickwire/cause.h>

static uint64_t key_of(const uint8_t *signature)
{
    return le_load_64(signature) | 1;
}

static void note_change(used_tickets *self, used_ticket change)
{
    self->version++;
    if (self->is_persistent && self->changes.count < USED_TICKETS_MAX_CHANGES)
        (void)array_push(&self->changes, change);
}

/* Removing moves a later cell into the gap, so the same place is checked again. */
static void purge(used_tickets *self, int64_t unix_s)
{
    hash_map *expiries = &self->expiries;
    for (uint32_t i = 0; i < expiries->capacity; i++)
        while (expiries->cells[i].key && expiries->cells[i].value <= unix_s)
            map_remove(expiries, expiries->cells[i].key);
    self->kept = expiries->count;
    self->purge_seconds = unix_s;
}

bool used_tickets_add(used_tickets *self, const uint8_t *signature, double expires, int64_t unix_s,
                      error *refusal)
{
    hash_map *expiries = &self->expiries;
    /* It may have expired during the handshake, and its first use been forgotten. */
    if ((double)unix_s >= expires)
        return error_fail_as(refusal, TW_CAUSE_TICKET, "the ticket has expired");
    if (map_get(expiries, key_of(signature)) != MAP_ABSENT)
        return error_fail_as(refusal, TW_CAUSE_TICKET,
                             "the ticket has been used already: each is good for one login");

    bool full = expiries->count >= USED_TICKETS_MAX;
    if (unix_s != self->purge_seconds && (full || expiries->count > 2 * self->kept))
        purge(self, unix_s);
    if (expiries->count >= USED_TICKETS_MAX)
        return error_fail_as(refusal, TW_CAUSE_UNAVAILABLE,
                             "the server remembers %d used tickets, and takes no more until "
                             "some expire",
                             USED_TICKETS_MAX);
    used_ticket added = { key_of(signature), (uint32_t)fmin(ceil(expires), MAP_ABSENT - 1) };
    if (!map_put(expiries, added.key, added.expires))
        return error_fail(refusal, "the server is out of memory");
    note_change(self, added);
    return true;
}

void used_tickets_remove(used_tickets *self, const uint8_t *signature)
{
    map_remove(&self->expiries, key_of(signature));
    note_change(self, (used_ticket){ .key = key_of(signature) });
}

bool used_tickets_replay(used_tickets *self, used_ticket change, int64_t unix_s)
{
    if (change.expires > unix_s)
        return map_put(&self->expiries, change.key, change.expires);
    map_remove(&self->expiries, change.key);
    return true;
}

bool used_tickets_list(const used_tickets *self, used_ticket_list *all)
{
    const hash_map *expiries = &self->expiries;
    all->count = 0;
    if (!array_reserve(all, expiries->count))
        return false;
    for (uint32_t i = 0; i < expiries->capacity; i++)
        if (expiries->cells[i].key)
            all->items[all->count++] =
                (used_ticket){ expiries->cells[i].key, expiries->cells[i].value };
    return true;
}

void used_tickets_free(used_tickets *self)
{
    map_free(&self->expiries);
    array_free(&self->changes);
}
