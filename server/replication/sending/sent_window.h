/* The snapshots that are in flight to one client, and the records in each. When a snapshot is
 * acknowledged, its versions become baselines. When it is lost, its entries are pending again. */
#ifndef SERVER_REPLICATION_SENDING_SENT_WINDOW_H
#define SERVER_REPLICATION_SENDING_SENT_WINDOW_H

#include "protocol/codec/packet.h"
#include "server/replication/sending/congestion.h"
#include "server/replication/sending/large_record.h"

typedef struct sent_record {
    uint32_t handle;
    uint32_t version_tick; /* the low 32 bits */
} sent_record;

typedef struct sent_snapshot {
    uint32_t tick;    /* the low 32 bits */
    uint32_t sent_us; /* likewise */
    uint32_t size;
    uint16_t record_count;
    /* If it holds a fragment of a large record, that one's index plus one. Its sent_record then has
     * the tick on which the large record was encoded. */
    uint16_t fragment;
} sent_snapshot;

/* A connection starts with the zero window. */
typedef struct sent_window {
    uint32_t oldest, next;      /* sequence numbers */
    ARRAY(sent_record) records; /* of those snapshots, in order */
    large_record_list large_records;
    sent_snapshot snapshots[PACKET_WINDOW];
} sent_window;

static inline uint32_t sent_window_count(const sent_window *self)
{
    return self->next - self->oldest;
}

/* Reserves space to append `count` records. False when memory runs out. */
bool sent_window_reserve(sent_window *self, uint32_t count);

/* The caller has already appended the snapshot's records. */
static inline void sent_window_add(sent_window *self, sent_snapshot sent)
{
    assert(sent_window_count(self) < PACKET_WINDOW);
    self->snapshots[self->next++ % PACKET_WINDOW] = sent;
}

/* Prefetches what the next tick reads and appends to. */
void sent_window_prefetch(const sent_window *self);

/* Whether the packet's acks cover only snapshots that were sent. */
bool sent_window_covers(const sent_window *self, const client_packet *packet);

/* Removes the snapshots that are now known to be delivered or lost. True if any was delivered. */
bool sent_window_apply_acks(sent_window *self, const client_packet *packet, uint64_t arrived_us,
                            view *client_view, congestion *link);

#endif
