/* One direction of a simulated bad network. It is seeded, and time comes in as an argument.
 * Unreliable messages are lost, duplicated and reordered. All others arrive once and in order, and
 * losing one costs the time that a resend would. */
#ifndef PROTOCOL_WIRE_LINK_H
#define PROTOCOL_WIRE_LINK_H

#include "common/base/working_set.h"
#include "protocol/wire/message.h"

typedef struct link_conditions {
    uint32_t delay_us;  /* one way */
    uint32_t jitter_us; /* each message is up to this much earlier or later */
    double loss;        /* from 0 to 1 */
    double duplication; /* from 0 to 1 */
    bool bunched;       /* messages that leave at one instant get the same delay */
} link_conditions;

typedef struct simulated_link simulated_link;

/* NULL when memory runs out. */
simulated_link *link_create(const link_conditions *conditions, uint64_t seed);
void link_destroy(simulated_link *self);

/* Applies to messages sent from now on. */
void link_set_conditions(simulated_link *self, const link_conditions *conditions);

/* Copies the message, which leaves at its `time_us`. False when memory runs out. */
bool link_send(simulated_link *self, const message *item);

/* The next message due by `now_us`, stamped with its arrival. Its payload stays valid until the
 * next call on the link. */
bool link_receive(simulated_link *self, uint64_t now_us, message *item);

/* Loses the unreliable messages that are on their way. */
void link_drop_unreliable(simulated_link *self);

/* When the next message is due, or UINT64_MAX. */
uint64_t link_next_due_us(const simulated_link *self);

/* Adds the memory that sending and receiving read. NULL is ignored. */
void link_list_working_set(const simulated_link *self, working_set *lines);

#endif
