/* Records every message that a trial's sessions receive, to replay them with nothing else running.
 *
 * Between two ticks of a trial, the thread runs every client and the model, which evicts the server
 * from the caches. A real server does not run its clients, and the libraries that Tickwire is
 * compared with are not timed that way. */
#ifndef TOOLS_BENCH_REPLICATION_RECORDING_H
#define TOOLS_BENCH_REPLICATION_RECORDING_H

#include "tools/bench/replication/trial_session.h"

typedef struct recorded_tick {
    uint32_t session_index;
    bool measured;
    message_batch inbox;
} recorded_tick;

typedef struct recording {
    ARRAY(session_config) configs;
    ARRAY(recorded_tick) ticks;
} recording;

/* The thread's CPU time. */
uint64_t thread_cpu_ns(void);

/* Sessions are timed by the wall clock, because reading the CPU clock costs a twentieth of a small
 * session's tick. A round is one tick of every session. Without workers, a round's times are scaled
 * by the share of the wall time for which the thread ran. */
typedef struct round_timer {
    uint64_t wall_ns, cpu_ns;
    tally before;
} round_timer;

round_timer recording_begin_round(const tally *totals);
void recording_end_round(const recording *self, round_timer round, tally *totals);

void recording_add(recording *self, uint32_t session_index, bool measured,
                   const message_batch *inbox);

/* Adds the measured ticks' times and snapshot bytes to `totals`, and each round's replication time
 * to `round_ms`. */
bool recording_replay(const recording *self, tally *totals, histogram *round_ms, error *problem);

void recording_free(recording *self);

#endif
