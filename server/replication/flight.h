/* The snapshots that a client has not yet reported on, and what each one carried. Settling them
 * turns delivered versions into baselines, and makes what was lost pending again. */
#ifndef SERVER_REPLICATION_FLIGHT_H
#define SERVER_REPLICATION_FLIGHT_H

#include "protocol/codec/packet.h"
#include "server/replication/budget.h"
#include "server/replication/view.h"

typedef struct flown_record {
    uint32_t handle;
    uint32_t version_tick; /* its low bits */
} flown_record;

typedef struct flown_snapshot {
    uint32_t tick; /* its low bits */
    uint32_t size;
    uint32_t record_count;
} flown_snapshot;

/* The zero value is the start of a connection. */
typedef struct flight {
    uint32_t oldest, next;       /* sequence numbers */
    ARRAY(flown_record) records; /* of those snapshots, in order */
    flown_snapshot snapshots[PACKET_WINDOW];
} flight;

static inline uint32_t flight_unsettled(const flight *self)
{
    return self->next - self->oldest;
}

/* Makes room to append `count` records. False when memory runs out. */
bool flight_reserve(flight *self, uint32_t count);

/* Its records have been appended already, and the window has room. */
static inline void flight_add(flight *self, flown_snapshot sent)
{
    self->snapshots[self->next++ % PACKET_WINDOW] = sent;
}

/* Fetches what the next tick settles and adds to, ahead of use. */
void flight_fetch(const flight *self);

/* Whether the report speaks only of snapshots that were sent. */
bool flight_expects(const flight *self, const client_packet *heard);

/* True if anything was delivered. */
bool flight_settle(flight *self, const client_packet *heard, view *shown, budget *allowance);

#endif
