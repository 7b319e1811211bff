/* In the adaptive coding, a record that is larger than a packet is a transfer. Each of its
 * fragments has a snapshot of its own, so only the lost ones go again.
 *
 * A transfer is live until a later record or a reset of its entry replaces it. It is kept until its
 * fragments in flight are resolved, since the client may still complete it. */
#ifndef SERVER_REPLICATION_TRANSFER_H
#define SERVER_REPLICATION_TRANSFER_H

#include "protocol/codec/packet.h"
#include "server/replication/view.h"

typedef struct transfer {
    uint32_t handle;
    uint32_t version_tick;                  /* the low 32 bits */
    uint64_t tick;                          /* on which the record was encoded */
    uint32_t oldest;                        /* the oldest sequence number in the sent window then */
    uint32_t count, undelivered, in_flight; /* fragments */
    bool superseded;                        /* by a later transfer */
    bool may_wait;                          /* later changes may wait for it */
    bool waits; /* they do on this tick, or some of its fragments wait for the budget */
    uint64_t unsent[PACKET_MAX_FRAGMENTS / 64 + 1];
    uint32_t size;
    uint8_t bytes[];
} transfer;

typedef ARRAY(transfer *) transfer_list;

/* `head` gives all but the fragments and their counts. NULL when memory runs out. */
transfer *transfers_add(transfer_list *self, const transfer *head, const uint8_t *bytes,
                        uint32_t max_packet_size);

/* By the low bits of its tick. */
transfer *transfers_find(const transfer_list *self, uint32_t handle, uint32_t tick);

/* Frees those that have nothing in flight, and nothing to send. */
void transfers_prune(transfer_list *self, view *client_view);
void transfers_free(transfer_list *self);

/* False once it has been delivered or replaced. */
bool transfer_is_live(const transfer *self, const view *client_view);

/* The index of a fragment to send, or `count`. */
uint32_t transfer_next_unsent(const transfer *self);

static inline void transfer_set_unsent(transfer *self, uint32_t index, bool unsent)
{
    self->unsent[index / 64] &= ~view_bit(index);
    self->unsent[index / 64] |= unsent ? view_bit(index) : 0;
}

#endif
