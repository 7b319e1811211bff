#include "server/replication/sending/sent_window.h"

#include "common/base/prefetch.h"

#include <string.h>

enum { LOST_HEAD_START_TICKS = 32, FIRST_RECORDS = 512 };

_Static_assert(PACKET_WINDOW <= UINT8_MAX, "an entry counts its records in flight in a byte");

bool sent_window_reserve(sent_window *self, uint32_t count)
{
    size_t wanted = (size_t)self->records.count + count;
    return array_reserve(&self->records, wanted > FIRST_RECORDS ? wanted : FIRST_RECORDS);
}

void sent_window_prefetch(const sent_window *self)
{
    size_t count = self->records.count < FIRST_RECORDS ? self->records.count : FIRST_RECORDS;
    prefetch(&self->snapshots[self->oldest % PACKET_WINDOW], 2 * CACHE_LINE);
    prefetch(self->records.items, count * sizeof(sent_record) + CACHE_LINE);
}

bool sent_window_covers(const sent_window *self, const client_packet *packet)
{
    return (int32_t)(self->oldest - packet->first) >= 0 &&
           (int32_t)(self->next - packet->first - packet->count) >= 0;
}

static void resolve_record(sent_record sent, uint32_t tick, bool delivered, view *client_view)
{
    entry *tracked = view_entry(client_view, sent.handle);
    assert(tracked->state != ENTRY_FREE && tracked->in_flight > 0);
    tracked->in_flight--;
    if (tracked->obsolete) {
        tracked->obsolete--;
    } else if (delivered && tracked->state == ENTRY_VISIBLE) {
        tracked->has_trend = tracked->has_baseline && tracked->baseline + 1 == sent.version_tick;
        tracked->baseline = sent.version_tick;
        tracked->has_baseline = true;
        tracked->provisional = false;
    } else if (delivered) {
        /* Snapshots are resolved in order, so no other record of this handle is in flight. */
        view_release(client_view, sent.handle);
    } else if (!tracked->in_flight || tracked->provisional) {
        if (tracked->provisional) /* The client skips the deltas that rest on this record. */
            view_forget_baseline(client_view, sent.handle);
        else
            view_mark_pending(client_view, sent.handle);
        /* The entry has already waited once, so it gets a higher priority than a new one. */
        view_page *page = view_page_of(client_view, sent.handle);
        page->waiting_since[sent.handle % VIEW_PAGE] = (uint16_t)(tick - LOST_HEAD_START_TICKS);
        tracked->has_wait_start = true;
    }
}

/* The last fragment to arrive delivers the record. A lost one is sent again by itself. */
static void resolve_fragment(sent_window *self, sent_record sent, const sent_snapshot *snapshot,
                             bool delivered, view *client_view)
{
    large_record *whole = large_records_find(&self->large_records, sent.handle, sent.version_tick);
    entry *tracked = view_entry(client_view, sent.handle);
    whole->in_flight--;
    whole->undelivered -= delivered;
    if (tracked->obsolete || !whole->undelivered) {
        resolve_record((sent_record){ sent.handle, whole->version_tick }, snapshot->tick, true,
                       client_view);
        return;
    }
    tracked->in_flight--;
    if (!delivered && large_record_is_live(whole, client_view)) {
        large_record_set_unsent(whole, snapshot->fragment - 1U, true);
        view_mark_pending(client_view, sent.handle);
    }
}

bool sent_window_apply_acks(sent_window *self, const client_packet *packet, uint64_t arrived_us,
                            view *client_view, congestion *link)
{
    bool any_delivered = false;
    uint32_t resolved = 0;
    for (; self->oldest != self->next; self->oldest++) {
        const sent_snapshot *sent = &self->snapshots[self->oldest % PACKET_WINDOW];
        bool delivered = client_packet_has(packet, self->oldest);
        /* The client would still accept this snapshot until it has received a later tick. */
        if (!delivered && (int32_t)((uint32_t)packet->tick - sent->tick) <= 0)
            break;
        for (uint32_t i = 0;
             client_view->pages.count > VIEW_PREFETCHED_PAGES && i < sent->record_count; i++)
            prefetch(view_entry(client_view, self->records.items[resolved + i].handle), 1);
        if (sent->fragment)
            resolve_fragment(self, self->records.items[resolved++], sent, delivered, client_view);
        for (uint32_t i = 0; !sent->fragment && i < sent->record_count; i++)
            resolve_record(self->records.items[resolved++], sent->tick, delivered, client_view);
        congestion_count(link, sent->sent_us, (uint32_t)arrived_us, sent->size, delivered);
        any_delivered |= delivered;
    }

    if (resolved) {
        self->records.count -= resolved;
        memmove(self->records.items, self->records.items + resolved,
                self->records.count * sizeof(sent_record));
    }
    return any_delivered;
}
