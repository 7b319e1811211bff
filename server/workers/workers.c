#include "server/workers/workers.h"

#include <assert.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <uv.h>

enum { MAX_SPARES = 256 };

/* The jobs of one call to the executor. It lives on the caller's stack. */
typedef struct batch {
    executor_job *job;
    void *context;
    uint32_t count;
    atomic_uint_fast64_t next_job;
    uint32_t joined;  /* threads that have joined it, which is the next worker number */
    uint32_t helping; /* threads still on it, besides the caller */
    struct batch *next;
} batch;

struct workers {
    executor as_executor;
    bool runs_inline;
    uv_mutex_t lock; /* guards what follows, and each batch except for `next_job` */
    uv_cond_t work_arrived;
    uv_cond_t helper_left;
    workers_task *first_task;
    workers_task **task_end;
    batch *batches;
    atomic_bool task_waits; /* whether there is a first task, for reading without the lock */
    bool stopping;
    uint32_t busy;      /* threads with work */
    uint32_t limit;     /* on `busy`: the pool's size, plus the threads that are blocked */
    uint64_t checks;    /* calls of workers_relieve */
    uint32_t recent[2]; /* busy threads that took their work since the last check; the one before */
    uint32_t started;
    uv_thread_t threads[WORKERS_MAX + MAX_SPARES];
};

#ifndef NDEBUG
/* Only the owning thread starts and joins threads, so `started` and `threads` need no lock. */
static bool on_pool_thread(const workers *pool)
{
    uv_thread_t self = uv_thread_self();
    for (uint32_t i = 0; i < pool->started; i++)
        if (uv_thread_equal(&self, &pool->threads[i]))
            return true;
    return false;
}
#endif

static bool run_next_job(batch *work, uint32_t worker)
{
    uint64_t index = atomic_fetch_add_explicit(&work->next_job, 1, memory_order_relaxed);
    if (index >= work->count)
        return false;
    work->job(work->context, (uint32_t)index, worker);
    return true;
}

static batch *batch_with_jobs(const workers *pool)
{
    batch *work = pool->batches;
    while (work && (work->joined == pool->as_executor.workers ||
                    atomic_load_explicit(&work->next_job, memory_order_relaxed) >= work->count))
        work = work->next;
    return work;
}

/* A helper leaves as soon as a task is waiting, so that one slow task delays no other. */
static void help(workers *pool, batch *work)
{
    uint32_t worker = work->joined++;
    assert(worker > 0 && worker < pool->as_executor.workers && "worker 0 is the caller");
    work->helping++;
    uv_mutex_unlock(&pool->lock);
    while (run_next_job(work, worker) &&
           !atomic_load_explicit(&pool->task_waits, memory_order_relaxed))
        continue;
    uv_mutex_lock(&pool->lock);
    if (--work->helping == 0)
        uv_cond_broadcast(&pool->helper_left);
}

static void run_first_task(workers *pool)
{
    workers_task task = *pool->first_task;
    pool->first_task = task.next;
    if (!task.next) {
        pool->task_end = &pool->first_task;
        pool->task_waits = false;
    }
    uv_mutex_unlock(&pool->lock);
    task.run(task.context);
    uv_mutex_lock(&pool->lock);
}

/* Runs the first task, or else helps with the batch. */
static void take_work(workers *pool, batch *work)
{
    uint64_t started_at = pool->checks;
    pool->busy++;
    pool->recent[0]++;
    if (pool->first_task)
        run_first_task(pool);
    else
        help(pool, work);
    pool->busy--;
    if (pool->checks - started_at < 2)
        pool->recent[pool->checks - started_at]--;
    else
        pool->limit--;
}

static void thread_main(void *argument)
{
    workers *pool = argument;
    uv_mutex_lock(&pool->lock);
    for (;;) {
        batch *work = batch_with_jobs(pool);
        if ((pool->first_task || work) && pool->busy < pool->limit)
            take_work(pool, work);
        else if (pool->stopping)
            break;
        else
            uv_cond_wait(&pool->work_arrived, &pool->lock);
    }
    uv_mutex_unlock(&pool->lock);
}

static void run_batch(void *self, executor_job *job, void *context, uint32_t count)
{
    workers *pool = self;
    batch work = { .job = job, .context = context, .count = count, .joined = 1 };
    uv_mutex_lock(&pool->lock);
    work.next = pool->batches;
    pool->batches = &work;
    uv_mutex_unlock(&pool->lock);
    for (uint32_t i = 1; i < count && i < pool->as_executor.workers; i++)
        uv_cond_signal(&pool->work_arrived);

    while (run_next_job(&work, 0))
        continue;

    uv_mutex_lock(&pool->lock);
    batch **link = &pool->batches;
    while (*link != &work)
        link = &(*link)->next;
    *link = work.next;
    while (work.helping)
        uv_cond_wait(&pool->helper_left, &pool->lock);
    uv_mutex_unlock(&pool->lock);
}

workers *workers_create(uint32_t count, error *problem)
{
    if (count > WORKERS_MAX) {
        error_set(problem, "there can be up to %d workers", WORKERS_MAX);
        return NULL;
    }
    workers *pool = allocate_or_fail(sizeof *pool, problem);
    if (!pool)
        return NULL;
    /* None of these fails on Linux. */
    uv_mutex_init(&pool->lock);
    uv_cond_init(&pool->work_arrived);
    uv_cond_init(&pool->helper_left);
    pool->as_executor = (executor){ run_batch, pool, count ? count : 1 };
    pool->task_end = &pool->first_task;
    pool->limit = pool->as_executor.workers;
    pool->runs_inline = !count;

    for (; pool->started < count; pool->started++) {
        int status = uv_thread_create(&pool->threads[pool->started], thread_main, pool);
        if (status != 0) {
            error_set(problem, "cannot start a worker thread: %s", uv_strerror(status));
            workers_destroy(pool);
            return NULL;
        }
    }
    return pool;
}

void workers_destroy(workers *pool)
{
    if (!pool)
        return;
    assert(!on_pool_thread(pool));
    uv_mutex_lock(&pool->lock);
    pool->stopping = true;
    uv_cond_broadcast(&pool->work_arrived);
    uv_mutex_unlock(&pool->lock);
    for (uint32_t i = 0; i < pool->started; i++)
        uv_thread_join(&pool->threads[i]);
    assert(!pool->first_task && !pool->batches);

    uv_cond_destroy(&pool->helper_left);
    uv_cond_destroy(&pool->work_arrived);
    uv_mutex_destroy(&pool->lock);
    free(pool);
}

void workers_queue(workers *pool, workers_task *task)
{
    if (pool->runs_inline) {
        task->run(task->context);
        return;
    }
    task->next = NULL;
    uv_mutex_lock(&pool->lock);
    *pool->task_end = task;
    pool->task_end = &task->next;
    pool->task_waits = true;
    uv_mutex_unlock(&pool->lock);
}

void workers_wake(workers *pool, uint32_t threads)
{
    for (uint32_t i = 0; i < threads && i < pool->as_executor.workers; i++)
        uv_cond_signal(&pool->work_arrived);
}

bool workers_have_waiting_task(const workers *pool)
{
    return pool->task_waits;
}

void workers_relieve(workers *pool)
{
    assert(!on_pool_thread(pool));
    uv_mutex_lock(&pool->lock);
    pool->checks++;
    pool->limit += pool->recent[1];
    pool->recent[1] = pool->recent[0];
    pool->recent[0] = 0;
    assert(pool->limit == pool->as_executor.workers + pool->busy - pool->recent[1]);
    uint32_t wanted = pool->first_task ? pool->limit : 0;
    uv_mutex_unlock(&pool->lock);

    if (wanted)
        uv_cond_broadcast(&pool->work_arrived);
    while (pool->started < wanted && pool->started < pool->as_executor.workers + MAX_SPARES &&
           uv_thread_create(&pool->threads[pool->started], thread_main, pool) == 0)
        pool->started++;
}

const executor *workers_executor(const workers *pool)
{
    return &pool->as_executor;
}
