/* A binary heap of timers, whose first is the one that is due soonest. */
#ifndef SERVER_SESSION_TIMER_QUEUE_H
#define SERVER_SESSION_TIMER_QUEUE_H

#include "common/base/array.h"

#include <tickwire/schema.h>

typedef struct queued_timer {
    uint64_t due_tick, sequence; /* the second orders those that are due together */
    tw_entity entity;
} queued_timer;

typedef ARRAY(queued_timer) timer_queue;

/* False when memory runs out. */
bool timer_queue_push(timer_queue *self, queued_timer timer);
queued_timer timer_queue_pop(timer_queue *self);

#endif
