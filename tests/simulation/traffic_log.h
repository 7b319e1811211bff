/* What the server sent to one client on each tick, as read from the wire. */
#ifndef TESTS_SIMULATION_TRAFFIC_LOG_H
#define TESTS_SIMULATION_TRAFFIC_LOG_H

#include "common/base/error.h"
#include "protocol/wire/message.h"

#include <tickwire/game.h>

typedef struct tick_traffic {
    uint64_t digest; /* of every byte, before encryption */
    uint32_t bytes;  /* those that count towards the budget */
    uint32_t packets;
    uint32_t rate; /* the budget on this tick, which congestion lowers; zero if it is not known */
    bool has_records, held_back, idle;
} tick_traffic;

typedef struct traffic_log {
    tw_session_options options;
    ARRAY(tick_traffic) by_tick; /* by tick */
    uint64_t welcome_tick;
} traffic_log;

void traffic_add(traffic_log *self, uint64_t tick, const message *sent_message);
void traffic_note_rate(traffic_log *self, uint64_t tick, uint32_t bytes_per_second);
tick_traffic traffic_at(const traffic_log *self, uint64_t tick);

/* Whether the tick sent more than the full budget's bucket holds. Only a welcome or a single record
 * may. */
bool traffic_overdrew(const traffic_log *self, uint64_t tick);

/* Checks every second's total against the budget. */
bool traffic_kept_budget(const traffic_log *self, error *problem);

/* Counts the last snapshots, up to this tick, that were only a header. */
uint32_t traffic_quiet_snapshots(const traffic_log *self, uint64_t tick);

#endif
