#include "server/replication/flight.h"

#include <string.h>

enum { LOST_HEAD_START_TICKS = 32 };

bool flight_expects(const flight *self, const report *heard)
{
    return (int32_t)(self->oldest - heard->first) >= 0 &&
           (int32_t)(self->next - heard->first - heard->count) >= 0;
}

static void settle_record(const flown_record *sent, uint32_t sequence, uint32_t tick,
                          bool delivered, view *shown)
{
    entry *held = &shown->entries.items[sent->handle];
    if (held->epoch != sent->epoch)
        return;
    if (!delivered) {
        if (held->sent_in != (uint16_t)sequence)
            return;
        /* It had waited its turn, and should not go to the back of the queue. */
        view_mark_pending(shown, sent->handle, tick);
        held->waiting_since = (uint16_t)(tick - LOST_HEAD_START_TICKS);
        held->dated = true;
    } else if (held->state == ENTRY_SHOWN) {
        held->baseline = sent->version_tick;
        held->has_baseline = true;
    } else {
        /* Snapshots settle in order, so no other record of this handle is in flight. */
        view_release(shown, sent->handle);
    }
}

bool flight_settle(flight *self, const report *heard, view *shown, budget *allowance)
{
    bool any_delivered = false;
    uint32_t settled = 0;
    for (; self->oldest != self->next; self->oldest++) {
        const flown_snapshot *sent = &self->snapshots[self->oldest % PACKET_WINDOW];
        bool delivered = report_has(heard, self->oldest);
        /* Until the client has heard a later tick, it would still take this one. */
        if (!delivered && (int32_t)((uint32_t)heard->tick - sent->tick) <= 0)
            break;
        for (uint32_t i = 0; i < sent->record_count; i++)
            settle_record(&self->records.items[settled++], self->oldest, sent->tick, delivered,
                          shown);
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
