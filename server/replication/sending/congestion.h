/* Congestion control: finds how many bytes a second a client's link carries, from the round trips
 * and the losses of its snapshots.
 *
 * A longer round trip may be a queue or a new route, and loss may be a full queue or a bad radio.
 * Sending less tells them apart: what that does not cure becomes the link's usual state. What it
 * cures was congestion. The limit then stays just under the rate that was delivered, and after a
 * while rises ever faster to look for more, as in CUBIC. */
#ifndef SERVER_REPLICATION_SENDING_CONGESTION_H
#define SERVER_REPLICATION_SENDING_CONGESTION_H

#include <stdbool.h>
#include <stdint.h>

enum { CONGESTION_PERIODS = 4 };

typedef enum congestion_phase {
    CONGESTION_NONE,
    CONGESTION_BACKING_OFF, /* until it is known what that cures */
    CONGESTION_PROBING,
} congestion_phase;

/* The snapshots whose outcome became known in about a quarter of a second, or in several such. */
typedef struct link_period {
    uint32_t duration_us, delivered, lost, delivered_bytes;
    uint32_t min_round_trip_us;
} link_period;

/* The zero value is a new link. Times are the low 32 bits of a clock, and rates are in bytes a
 * second. */
typedef struct congestion {
    congestion_phase phase;
    uint32_t period_start_us;
    link_period current;
    float recent_loss; /* only for reports */
    double limit;      /* in any phase but the first */

    link_period periods[CONGESTION_PERIODS]; /* the newest first; none from before a back-off */
    uint32_t period_count;
    uint32_t base_round_trip_us; /* with no queue; zero until it is measured */
    float usual_loss, usual_loss_weight;

    float capacity;        /* the rate at which the link was last found full */
    float probing_seconds; /* since then */
    uint32_t backed_off_us;
    uint32_t back_offs; /* in a row */
    float loss_before;  /* the last back-off */
    float limit_before; /* the first of them; zero if there was no limit */
} congestion;

/* Counts a snapshot whose outcome a client packet has just told. */
void congestion_count(congestion *self, uint32_t sent_us, uint32_t acked_us, uint32_t bytes,
                      bool delivered);

/* Call before each snapshot. The limit is lifted when it reaches `max_rate`. */
void congestion_update(congestion *self, uint32_t now_us, double max_rate);

#endif
