/* All that a trial's sessions received, to be played to them again with nothing else running.
 *
 * Between two ticks of a trial the thread runs every client and the model, which leaves nothing of
 * the server in the caches. No server has its clients in its process, and no peer is timed so. */
#ifndef TOOLS_BENCH_REPLICATION_TAPE_H
#define TOOLS_BENCH_REPLICATION_TAPE_H

#include "tools/bench/replication/room.h"

typedef struct tape_tick {
    uint32_t room;
    bool measured;
    message_batch inbox;
} tape_tick;

typedef struct tape {
    ARRAY(session_config) rooms;
    ARRAY(tape_tick) ticks;
} tape;

/* The thread's CPU time. */
uint64_t tape_cpu_ns(void);

/* Sessions are timed by the wall clock, since reading the CPU clock costs as much as a twentieth of
 * a small session's tick. Over each round of all rooms, the times are then scaled by the share of
 * the wall time for which the thread ran, unless there are workers. */
typedef struct tape_round {
    uint64_t wall_ns, cpu_ns;
    tally before;
} tape_round;

tape_round tape_begin_round(const tally *totals);
void tape_end_round(const tape *self, tape_round round, tally *totals);

void tape_record(tape *self, uint32_t room_number, bool measured, const message_batch *inbox);

/* Adds the measured ticks' times and snapshot bytes to `totals`, and the replication time of each
 * round of all rooms to `round_ms`. */
bool tape_play(const tape *self, tally *totals, histogram *round_ms, error *problem);

void tape_free(tape *self);

#endif
