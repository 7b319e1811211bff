/* How many bytes a client may be sent: a token bucket that never lets a second's total pass the
 * limit, and slows down while the link drops what it is given. */
#ifndef SERVER_REPLICATION_BUDGET_H
#define SERVER_REPLICATION_BUDGET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The zero budget is that of a new client. */
typedef struct budget {
    double tokens; /* negative after a message larger than the bucket */
    double capacity, refill;
    double rate; /* bytes a second, now */
    double recent_loss;
    double backed_off; /* bytes a second that the link seems to carry; zero for no such limit */
    double usual_loss; /* what backing off did not cure, so is not congestion */
    bool just_backed_off;

    uint32_t ticks, delivered, lost; /* of the second that is under way */
    uint64_t delivered_bytes;
} budget;

void budget_begin_tick(budget *self, uint32_t bytes_per_second, uint32_t tick_rate);
void budget_note_fate(budget *self, size_t bytes, bool delivered);

static inline void budget_spend(budget *self, size_t bytes)
{
    self->tokens -= (double)bytes;
}

/* Then waiting gains nothing, and one record may go whatever its size. */
static inline bool budget_is_full(const budget *self)
{
    return self->tokens >= self->capacity;
}

#endif
