/* An interface that runs numbered jobs in parallel, so that its users need no threads of their own.
 */
#ifndef SERVER_ECS_EXECUTOR_H
#define SERVER_ECS_EXECUTOR_H

#include <stdint.h>

/* `worker` is below the executor's `workers`, and no two jobs of one run hold it at once. */
typedef void executor_job(void *context, uint32_t index, uint32_t worker);

typedef struct executor {
    /* Calls `job` for each index below `count`, and returns when all are done. */
    void (*run)(void *self, executor_job *job, void *context, uint32_t count);
    void *self;
    uint32_t workers;
} executor;

/* Without an executor the jobs run here, in order. */
static inline void executor_run(const executor *runner, executor_job *job, void *context,
                                uint32_t count)
{
    if (runner && count > 1) {
        runner->run(runner->self, job, context, count);
        return;
    }
    for (uint32_t i = 0; i < count; i++)
        job(context, i, 0);
}

static inline uint32_t executor_workers(const executor *runner)
{
    return runner ? runner->workers : 1;
}

#endif
