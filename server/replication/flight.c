#include "server/replication/flight.h"

#include <string.h>

enum { LOST_HEAD_START_TICKS = 32, FIRST_RECORDS = 512 };

_Static_assert(PACKET_WINDOW <= UINT8_MAX, "an entry counts its records in flight in a byte");

bool flight_reserve(flight *self, uint32_t count)
{
    if (count <= self->records.capacity - self->records.count)
        return true;
    if (self->settled) {
        self->records.count -= self->settled;
        memmove(self->records.items, self->records.items + self->settled,
                self->records.count * sizeof(flown_record));
        self->settled = 0;
    }
    size_t wanted = (size_t)self->records.count + count;
    return array_reserve(&self->records, wanted > FIRST_RECORDS ? wanted : FIRST_RECORDS);
}

bool flight_expects(const flight *self, const report *heard)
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

bool flight_settle(flight *self, const report *heard, view *shown, budget *allowance)
{
    bool any_delivered = false;
    for (; self->oldest != self->next; self->oldest++) {
        const flown_snapshot *sent = &self->snapshots[self->oldest % PACKET_WINDOW];
        bool delivered = report_has(heard, self->oldest);
        /* Until the client has heard a later tick, it would still take this one. */
        if (!delivered && (int32_t)((uint32_t)heard->tick - sent->tick) <= 0)
            break;
        for (uint32_t i = self->settled, end = i + sent->record_count; i < end; i++)
            settle_record(self->records.items[i], sent->tick, delivered, shown);
        self->settled += sent->record_count;
        budget_note_fate(allowance, sent->size, delivered);
        any_delivered |= delivered;
    }
    return any_delivered;
}
