/* The harness is linked with the daemon's own objects, and the linker's --wrap gives them this
 * clock, these timers and seeded random bytes in place of the system's. So the code under test is
 * the code that is shipped. There is one clock in the process. */
#ifndef SERVER_HARNESS_VIRTUAL_CLOCK_H
#define SERVER_HARNESS_VIRTUAL_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <uv.h>

void virtual_random_seed(uint64_t seed);

/* Runs the loop until it has nothing left to do at this instant. */
void virtual_clock_settle(uv_loop_t *loop);

/* Fires the timers that are due by then, in order, and settles after each. */
void virtual_clock_run_until(uv_loop_t *loop, uint64_t end_us);

/* The calls of uv_async_send so far, from any thread. The second waits until there are more. */
uint64_t virtual_clock_signals(void);
void virtual_clock_await_signal(uint64_t seen);

#endif
