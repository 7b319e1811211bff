/* Limits the bytes that a client is sent. It is a token bucket that keeps the total of every second
 * within the limit, and lowers its rate while the link is congested. */
#ifndef SERVER_REPLICATION_BUDGET_H
#define SERVER_REPLICATION_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A new client starts with the zero budget. */
typedef struct budget {
    double tokens; /* negative after a message larger than the bucket */
    double capacity, refill;
    double rate; /* the current limit, in bytes a second */
    double recent_loss;
    double backed_off_rate; /* bytes a second that the link seems to carry; zero if not congested */
    double usual_loss;      /* the loss that remained after backing off, so is not congestion */
    bool just_backed_off;

    uint32_t ticks, delivered, lost; /* in the current second */
    uint64_t delivered_bytes;
} budget;

void budget_begin_tick(budget *self, uint32_t bytes_per_second, uint32_t tick_rate);
void budget_count_snapshot(budget *self, size_t bytes, bool delivered);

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
