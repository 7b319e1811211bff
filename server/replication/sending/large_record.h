/* In the adaptive coding, a large record is one that does not fit a packet. Each of its
 * fragments has a snapshot of its own, so only the lost ones go again.
 *
 * A large record is live until a later record or a reset of its entry replaces it. It is kept until
 * its fragments in flight are resolved, since the client may still complete it. */
#ifndef SERVER_REPLICATION_SENDING_LARGE_RECORD_H
#define SERVER_REPLICATION_SENDING_LARGE_RECORD_H

#include "protocol/codec/packet.h"
#include "server/replication/views/view.h"

typedef struct large_record {
    uint32_t handle;
    uint32_t version_tick;                  /* the low 32 bits */
    uint64_t tick;                          /* on which the record was encoded */
    uint32_t oldest;                        /* the oldest sequence number in the sent window then */
    uint32_t count, undelivered, in_flight; /* fragments */
    bool superseded;                        /* by a later large record */
    bool may_wait;                          /* later changes may wait for it */
    bool waits; /* they do on this tick, or some of its fragments wait for the budget */
    uint64_t unsent[PACKET_MAX_FRAGMENTS / 64 + 1];
    uint32_t size;
    uint8_t bytes[];
} large_record;

typedef ARRAY(large_record *) large_record_list;

/* `head` gives all but the fragments and their counts. NULL when memory runs out. */
large_record *large_records_add(large_record_list *self, const large_record *head,
                                const uint8_t *bytes, uint32_t max_packet_size);

/* By the low bits of its tick. */
large_record *large_records_find(const large_record_list *self, uint32_t handle, uint32_t tick);

/* Frees those that have nothing in flight, and nothing to send. */
void large_records_prune(large_record_list *self, view *client_view);
void large_records_free(large_record_list *self);

/* False once it has been delivered or replaced. */
bool large_record_is_live(const large_record *self, const view *client_view);

/* The index of a fragment to send, or `count`. */
uint32_t large_record_next_unsent(const large_record *self);

static inline void large_record_set_unsent(large_record *self, uint32_t index, bool unsent)
{
    self->unsent[index / 64] &= ~view_bit(index);
    self->unsent[index / 64] |= unsent ? view_bit(index) : 0;
}

#endif
