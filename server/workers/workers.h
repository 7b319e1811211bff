/* A pool of threads. It runs submitted tasks in order, and as an executor spreads the jobs of a
 * task over whichever threads are idle. Idle threads sleep. */
#ifndef SERVER_WORKERS_WORKERS_H
#define SERVER_WORKERS_WORKERS_H

#include "common/base/error.h"
#include "server/ecs/executor.h"

enum { WORKERS_MAX = 256 };

typedef struct workers workers;

/* The caller's. The pool lets go of it before calling `run`, which may free or resubmit it. */
typedef struct workers_task {
    void (*run)(void *context);
    void *context;
    struct workers_task *next; /* the pool's */
} workers_task;

/* Starts 1 to WORKERS_MAX threads. */
workers *workers_create(uint32_t count, error *problem);

/* Finishes every task, then ends the threads. Not from a task. NULL is allowed. */
void workers_destroy(workers *pool);

/* Any thread. Never allocates. */
void workers_submit(workers *pool, workers_task *task);

/* Starts a spare thread if a task waits and none has begun since the last call. So, called now and
 * then, it gets tasks past those that never end. For the thread that will destroy the pool. */
void workers_relieve(workers *pool);

/* Lasts as long as the pool. Any thread may run jobs on it, and works on them itself meanwhile;
 * a run never has more threads than the pool's `count`, the caller included. */
const executor *workers_executor(const workers *pool);

#endif
