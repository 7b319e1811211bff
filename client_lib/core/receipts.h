/* Which snapshots have arrived: what the client reports, and how it knows that it has them all. */
#ifndef CLIENT_LIB_CORE_RECEIPTS_H
#define CLIENT_LIB_CORE_RECEIPTS_H

#include "protocol/codec/packet.h"

enum { RECEIPTS_KEPT = 2 * PACKET_WINDOW };

/* The zero value is the start of a connection. */
typedef struct receipts {
    bool received[RECEIPTS_KEPT]; /* by sequence number, wrapped */
    uint32_t first;               /* the oldest that the server is waiting to hear of */
    uint32_t next;                /* one past the newest known to have been sent */
    bool ended;                   /* the newest tick's last snapshot is in */
    bool held_back;               /* and says that something waits */
} receipts;

void receipts_begin_tick(receipts *self);

/* For a snapshot of the newest tick. False if it is a duplicate. `skipped` is the count of those
 * before it that were not known of, and `filled` says that it was itself skipped earlier. */
bool receipts_note(receipts *self, const snapshot_header *header, uint32_t *skipped, bool *filled);

/* Whether the mirror has all that was sent up to the newest tick. What the server had settled by
 * then was either received or sent again, so only the unsettled snapshots can be missing. */
bool receipts_whole(const receipts *self);

static inline bool receipts_complete(const receipts *self)
{
    return !self->held_back && receipts_whole(self);
}

void receipts_report(const receipts *self, client_packet *answer);

#endif
