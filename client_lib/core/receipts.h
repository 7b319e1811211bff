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
    uint64_t sent_count, received_count;
    bool nothing_follows; /* the newest tick's last snapshot is in, and held nothing back */
} receipts;

void receipts_begin_tick(receipts *self);

/* For a snapshot of the newest tick. False if it is a duplicate. */
bool receipts_note(receipts *self, const snapshot_header *header);

/* Whether the mirror has everything up to the newest tick. What the server had settled by then was
 * either received or sent again, so only the unsettled snapshots can be missing. */
bool receipts_complete(const receipts *self);

void receipts_report(const receipts *self, report *answer);

#endif
