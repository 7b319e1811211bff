/* Hands jobs to the workers, and their results back to the loop's thread, with few wake-ups. A tick
 * of a small session costs less than waking a thread does. So the ticks that fall due together are
 * queued together, for only as many workers as they can keep busy, and the loop is woken after the
 * last. A timer bounds the wait when one of them takes longer than it did before. */
#ifndef SERVER_HOSTING_HOST_DISPATCHER_H
#define SERVER_HOSTING_HOST_DISPATCHER_H

#include "server/workers/workers.h"

#include <stdatomic.h>
#include <uv.h>

typedef struct dispatcher dispatcher;

/* Set the first two members. It must not move until it is back. */
typedef struct dispatched_job {
    void (*run)(void *context); /* on a worker */
    void *context;

    dispatcher *owner;
    bool is_batched;
    workers_task task;
    struct dispatched_job *next;
} dispatched_job;

struct dispatcher {
    /* Set these before dispatcher_start. The callback takes a list, on the loop's thread. */
    workers *pool;
    void (*on_done)(void *context, dispatched_job *first);
    void *context;

    uint32_t queued, running; /* jobs that no worker was woken for; all that are not back */
    uint64_t queued_ns;
    _Atomic(dispatched_job *) done; /* a stack, onto which workers push */
    uv_async_t done_signal;
    uv_prepare_t before_sleep;
    uv_timer_t backstop;
};

void dispatcher_start(dispatcher *self, uv_loop_t *loop);

/* Destroy the pool first, because a worker may still be raising the signal. */
void dispatcher_close(dispatcher *self);

/* The first starts the job now. The second may wait until the loop has nothing else to do. */
void dispatcher_submit(dispatcher *self, dispatched_job *job);
void dispatcher_batch(dispatcher *self, dispatched_job *job, uint64_t expected_ns);

#endif
