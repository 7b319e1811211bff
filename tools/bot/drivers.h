/* The threads that poll the bots. Each has an event loop for its share of them. The load test's own
 * thread starts, stops and measures bots only while it has paused every driver. */
#ifndef TOOLS_BOT_DRIVERS_H
#define TOOLS_BOT_DRIVERS_H

#include "common/base/error.h"

#include <uv.h>

enum { DRIVERS_MAX = 256 };

typedef struct drivers drivers;

/* With a `count` of zero, it chooses one for the clients and the machine. They start paused. */
drivers *drivers_create(uint32_t count, uint32_t clients, error *problem);

/* While paused. Closes every handle on their loops, and ends the threads. NULL is allowed. */
void drivers_destroy(drivers *self);

void drivers_pause(drivers *self);
void drivers_resume(drivers *self);

/* The rest are for while they are paused. */

/* Bot i always runs on driver i modulo their count. */
uint32_t drivers_count(const drivers *self);
uv_loop_t *drivers_loop_for(drivers *self, uint32_t bot_index);

/* Starts a new measurement; and the longest that any one driver has been busy since. */
void drivers_restart_busy_time(drivers *self);
double drivers_busy_seconds(const drivers *self);

#endif
