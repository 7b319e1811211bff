#include "server/workers/workers.h"

#include <criterion/criterion.h>
#include <stdatomic.h>
#include <uv.h>

enum { JOBS = 2000, THREADS = 4, TASKS = 16 };

TestSuite(workers, .timeout = 60);

static workers *pool;

static void start(uint32_t count)
{
    error problem;
    pool = workers_create(count, &problem);
    cr_assert(pool);
}

typedef struct tally {
    workers_task task;
    atomic_int runs[JOBS];
    atomic_bool busy[THREADS];
    atomic_bool clashed;
} tally;

static void count_job(void *context, uint32_t index, uint32_t worker)
{
    tally *counts = context;
    if (worker >= THREADS || atomic_exchange(&counts->busy[worker], true)) {
        counts->clashed = true;
        return;
    }
    counts->runs[index]++;
    if (index % 500 == 0)
        uv_sleep(1);
    counts->busy[worker] = false;
}

static void count_jobs(void *context)
{
    executor_run(workers_executor(pool), count_job, context, JOBS);
}

Test(workers, each_job_of_each_task_runs_once_under_a_worker_number_of_its_own)
{
    static tally tallies[TASKS];
    start(THREADS);
    count_jobs(&tallies[0]);
    for (int i = 1; i < TASKS; i++) {
        tallies[i].task = (workers_task){ .run = count_jobs, .context = &tallies[i] };
        workers_queue(pool, &tallies[i].task);
        workers_wake(pool, 1);
    }
    workers_destroy(pool);
    for (int i = 0; i < TASKS; i++) {
        int once = 0;
        for (int job = 0; job < JOBS; job++)
            once += tallies[i].runs[job] == 1;
        cr_assert(once == JOBS && !tallies[i].clashed);
    }
}

static void meet(void *context, uint32_t index, uint32_t worker)
{
    (void)index;
    (void)worker;
    uv_barrier_wait(context);
}

Test(workers, idle_threads_wake_and_run_jobs_at_the_same_time)
{
    uv_barrier_t barrier;
    cr_assert_eq(uv_barrier_init(&barrier, THREADS), 0);
    start(THREADS);
    for (int round = 0; round < 50; round++)
        executor_run(workers_executor(pool), meet, &barrier, THREADS);
    workers_destroy(pool);
    uv_barrier_destroy(&barrier);
}

static workers_task queue[TASKS];
static ptrdiff_t order[TASKS];
static int finished;

static void take_turn(void *context)
{
    order[finished++] = (workers_task *)context - queue;
}

Test(workers, tasks_start_in_order_and_all_finish_before_the_end)
{
    start(1);
    for (int i = 0; i < TASKS; i++) {
        queue[i] = (workers_task){ .run = take_turn, .context = &queue[i] };
        workers_queue(pool, &queue[i]);
        workers_wake(pool, 1);
    }
    workers_destroy(pool);
    for (int i = 0; i < TASKS; i++)
        cr_assert_eq(order[i], i);
}

Test(workers, bad_count_is_refused)
{
    error problem;
    cr_assert_null(workers_create(WORKERS_MAX + 1, &problem));
    cr_assert_str_eq(problem.text, "there can be up to 256 workers");
}

static atomic_int running, most_running, ended;
static atomic_bool released;

static void block_until_released(void *context)
{
    (void)context;
    running++;
    while (!released)
        uv_sleep(1);
    running--;
    ended++;
}

static void count_company(void *context)
{
    (void)context;
    int now = ++running;
    most_running = now > most_running ? now : most_running;
    uv_sleep(2);
    running--;
    ended++;
}

static void submit_all(int from, int to, void (*run)(void *))
{
    for (int i = from; i < to; i++) {
        queue[i] = (workers_task){ .run = run };
        workers_queue(pool, &queue[i]);
        workers_wake(pool, 1);
    }
}

Test(workers, a_spare_takes_a_blocked_threads_place_only_while_it_is_blocked)
{
    start(1);
    submit_all(0, 3, block_until_released);
    while (running < 3) {
        workers_relieve(pool);
        uv_sleep(1);
    }
    released = true;
    while (ended < 3)
        uv_sleep(1);
    uv_sleep(20); /* for the threads to report back to the pool */

    submit_all(3, TASKS, count_company);
    workers_destroy(pool);
    cr_assert(ended == TASKS && most_running == 1);
}
