#include "server/replication/flight.h"

#include "common/base/prefetch.h"

#include <string.h>

enum { LOST_HEAD_START_TICKS = 32, FIRST_RECORDS = 512 };

_Static_assert(PACKET_WINDOW <= UINT8_MAX, "an entry counts its records in flight in a byte");

bool flight_reserve(flight *self, uint32_t count)
{
    size_t wanted = (size_t)self->records.count + count;
    return array_reserve(&self->records, wanted > FIRST_RECORDS ? wanted : FIRST_RECORDS);
}

void flight_fetch(const flight *self)
{
    size_t count = self->records.count < FIRST_RECORDS ? self->records.count : FIRST_RECORDS;
    prefetch(&self->snapshots[self->oldest % PACKET_WINDOW], 2 * CACHE_LINE);
    prefetch(self->records.items, count * sizeof(flown_record) + CACHE_LINE);
}

bool flight_expects(const flight *self, const client_packet *heard)
{
    return (int32_t)(self->oldest - heard->first) >= 0 &&
           (int32_t)(self->next - heard->first - heard->count) >= 0;
}

static void settle_record(flown_record sent, uint32_t tick, bool delivered, view *shown)
{
    entry *held = view_entry(shown, sent.handle);
    held->in_flight--;
    if (held->obsolete) {
        held->obsolete--;
    } else if (delivered && held->state == ENTRY_SHOWN) {
        held->baseline = sent.version_tick;
        held->has_baseline = true;
    } else if (delivered) {
        /* Snapshots settle in order, so no other record of this handle is in flight. */
        view_release(shown, sent.handle);
    } else if (!held->in_flight) {
        /* It had waited its turn, and should not go to the back of the queue. */
        view_mark_pending(shown, sent.handle);
        view_date(shown, sent.handle, tick - LOST_HEAD_START_TICKS);
    }
}

bool flight_settle(flight *self, const client_packet *heard, view *shown, budget *allowance)
{
    bool any_delivered = false;
    uint32_t settled = 0;
    for (; self->oldest != self->next; self->oldest++) {
        const flown_snapshot *sent = &self->snapshots[self->oldest % PACKET_WINDOW];
        bool delivered = client_packet_has(heard, self->oldest);
        /* Until the client has heard a later tick, it would still take this one. */
        if (!delivered && (int32_t)((uint32_t)heard->tick - sent->tick) <= 0)
            break;
        for (uint32_t i = 0; i < sent->record_count; i++)
            settle_record(self->records.items[settled++], sent->tick, delivered, shown);
        budget_note_fate(allowance, sent->size, delivered);
        any_delivered |= delivered;
    }

    if (settled) {
        self->records.count -= settled;
        memmove(self->records.items, self->records.items + settled,
                self->records.count * sizeof(flown_record));
    }
    return any_delivered;
}
