/* Limits the bytes that a client is sent. It is a token bucket that keeps the total of every second
 * within the limit, and lowers its rate while the link is congested. */
#ifndef SERVER_REPLICATION_SENDING_BUDGET_H
#define SERVER_REPLICATION_SENDING_BUDGET_H

#include "server/replication/sending/congestion.h"

#include <stddef.h>

/* A new client starts with the zero budget. */
typedef struct budget {
    double tokens; /* negative after a message larger than the bucket */
    double capacity, refill;
    double rate; /* the current limit, in bytes a second */
    congestion link;
} budget;

/* Call before each snapshot is due, which is at most `refills_per_second` times in any second. */
void budget_refill(budget *self, uint32_t bytes_per_second, uint32_t refills_per_second,
                   uint64_t now_us);

static inline void budget_spend(budget *self, size_t bytes)
{
    self->tokens -= (double)bytes;
}

/* A full bucket gains nothing by waiting, so one record of any size may then be sent. */
static inline bool budget_is_full(const budget *self)
{
    return self->tokens >= self->capacity;
}

#endif
