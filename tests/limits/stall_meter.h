/* Finds the longest time for which a daemon itself has held up its ticks, on a machine of any load.
 *
 * A client on a thread of its own notes the gaps between ticks. Linux counts how long each of the
 * daemon's threads has run, and how long it has waited for a core. A gap's stall is its length less
 * all that waiting, or else the most that one thread ran in it, whichever is more. So a busy
 * machine can hide a stall, but cannot cause one. */
#ifndef TESTS_LIMITS_STALL_METER_H
#define TESTS_LIMITS_STALL_METER_H

#include "tests/support/process.h"

/* The client stays in the default session until it is closed. */
void stall_meter_open(const process *daemon);
void stall_meter_close(void);

/* The longest since the last call, in seconds. It includes the usual time between two ticks. */
double stall_meter_take(void);

#endif
