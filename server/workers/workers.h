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

/* Starts up to WORKERS_MAX threads. With none, each task runs at once on the thread that gives it.
 */
workers *workers_create(uint32_t count, error *problem);

/* Finishes every task, then ends the threads. Only for the owner. NULL is allowed. */
void workers_destroy(workers *pool);

/* Any thread. Queueing never allocates, and wakes no thread, so that many short tasks can share one
 * wake-up. */
void workers_queue(workers *pool, workers_task *task);
void workers_wake(workers *pool, uint32_t threads);

/* Any thread. Whether some task has not been started. */
bool workers_have_waiting_task(const workers *pool);

/* Call it periodically, from the thread that will destroy the pool. A thread that has been on the
 * same work for a whole period counts as blocked, and a spare takes its place for as long as that
 * lasts. So work that never ends holds up no other. There are up to 256 spares. */
void workers_relieve(workers *pool);

/* Lasts as long as the pool. Any thread may run jobs on it, and works on them itself meanwhile;
 * a run never has more threads than the pool's `count`, the caller included. */
const executor *workers_executor(const workers *pool);

#endif
