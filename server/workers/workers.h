/* A pool of threads. It starts submitted tasks in order, and as an executor spreads the jobs of a
 * task over the idle threads. Idle threads sleep. The pool's owner is the one thread, outside the
 * pool, that calls workers_relieve and workers_destroy. */
#ifndef SERVER_WORKERS_WORKERS_H
#define SERVER_WORKERS_WORKERS_H

#include "common/base/error.h"
#include "server/ecs/executor.h"

enum { WORKERS_MAX = 256 };

typedef struct workers workers;

/* Owned by the caller. The pool releases it before calling `run`, which may free or resubmit it. */
typedef struct workers_task {
    void (*run)(void *context);
    void *context;
    struct workers_task *next; /* used by the pool */
} workers_task;

/* Starts 1 to WORKERS_MAX threads. */
workers *workers_create(uint32_t count, error *problem);

/* Finishes every task, then ends the threads. Only for the owner. NULL is allowed. */
void workers_destroy(workers *pool);

/* Any thread. Never allocates. */
void workers_submit(workers *pool, workers_task *task);

/* Starts a spare thread if a task is waiting and none has begun since the last call. Called
 * periodically, it keeps tasks that never end from blocking the others. Only for the owner. */
void workers_relieve(workers *pool);

/* Lasts as long as the pool. Any thread may run jobs on it, and works on them itself meanwhile;
 * a run never has more threads than the pool's `count`, the caller included. */
const executor *workers_executor(const workers *pool);

#endif
