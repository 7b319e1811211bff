#include "server/hosting/host/dispatcher.h"

enum {
    WORK_PER_THREAD_NS = 2000000,
    BACKSTOP_MS = 4,
};

static void run_on_worker(void *context)
{
    dispatched_job *job = context;
    dispatcher *self = job->owner;
    bool is_batched = job->is_batched;
    job->run(job->context);

    job->next = atomic_load(&self->done);
    while (!atomic_compare_exchange_weak(&self->done, &job->next, job))
        continue;
    if (!is_batched || !workers_have_waiting_task(self->pool))
        uv_async_send(&self->done_signal);
}

static void collect(dispatcher *self)
{
    dispatched_job *first = atomic_exchange(&self->done, NULL);
    for (const dispatched_job *each = first; each; each = each->next)
        self->running--;
    if (!self->running)
        uv_timer_stop(&self->backstop);
    if (first)
        self->on_done(self->context, first);
}

static void on_done_signal(uv_async_t *signal)
{
    collect(signal->data);
}

/* Once no task waits, every worker that finishes will raise the signal. */
static void on_backstop(uv_timer_t *timer)
{
    dispatcher *self = timer->data;
    if (workers_have_waiting_task(self->pool))
        workers_wake(self->pool, self->running);
    else
        uv_timer_stop(timer);
    collect(self);
}

static void watch(dispatcher *self)
{
    if (!uv_is_active((uv_handle_t *)&self->backstop))
        uv_timer_start(&self->backstop, on_backstop, BACKSTOP_MS, BACKSTOP_MS);
}

static void wake_workers(uv_prepare_t *before_sleep)
{
    dispatcher *self = before_sleep->data;
    uint64_t wanted = 1 + self->queued_ns / WORK_PER_THREAD_NS;
    workers_wake(self->pool, wanted < self->queued ? (uint32_t)wanted : self->queued);
    self->queued = 0;
    self->queued_ns = 0;
    uv_prepare_stop(before_sleep);
}

static void queue(dispatcher *self, dispatched_job *job, bool is_batched)
{
    job->owner = self;
    job->is_batched = is_batched;
    job->task = (workers_task){ .run = run_on_worker, .context = job };
    self->running++;
    watch(self);
    workers_queue(self->pool, &job->task);
}

void dispatcher_submit(dispatcher *self, dispatched_job *job)
{
    queue(self, job, false);
    workers_wake(self->pool, 1);
}

void dispatcher_batch(dispatcher *self, dispatched_job *job, uint64_t expected_ns)
{
    queue(self, job, true);
    self->queued++;
    self->queued_ns += expected_ns;
    uv_prepare_start(&self->before_sleep, wake_workers);
}

void dispatcher_start(dispatcher *self, uv_loop_t *loop)
{
    /* It cannot fail: the loop made the descriptor that all such handles share. */
    uv_async_init(loop, &self->done_signal, on_done_signal);
    uv_prepare_init(loop, &self->before_sleep);
    uv_timer_init(loop, &self->backstop);
    self->done_signal.data = self->before_sleep.data = self->backstop.data = self;
}

void dispatcher_close(dispatcher *self)
{
    uv_close((uv_handle_t *)&self->done_signal, NULL);
    uv_close((uv_handle_t *)&self->before_sleep, NULL);
    uv_close((uv_handle_t *)&self->backstop, NULL);
}
