#include "server/harness/virtual_clock.h"

#include "common/base/array.h"
#include "common/base/random.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

enum { SECOND_US = 1000000, EPOCH_UNIX_S = 1700000000 };

/* A timer is started for real too, so that it is active and keeps its loop alive. */
#define NEVER_MS (UINT64_C(1) << 40)

typedef struct virtual_timer {
    uv_timer_t *handle;
    uv_timer_cb callback;
    uint64_t due_us, repeat_ms;
} virtual_timer;

/* Not zero, which many deadlines take for "none". */
static _Atomic uint64_t now_us = UINT64_C(1000) * SECOND_US - 1;
static _Atomic uint64_t random_state;
static ARRAY(virtual_timer) timers; /* in the order in which they were started */

static pthread_mutex_t signals_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t signalled = PTHREAD_COND_INITIALIZER;
static _Atomic uint64_t signals;

#define REPLACES(name) __asm__("__wrap_" #name) __attribute__((used))
#define ORIGINAL(name) __asm__("__real_" #name)

int virtual_gettime(clockid_t clock, struct timespec *now) REPLACES(clock_gettime);
time_t virtual_time(time_t *copy) REPLACES(time);
void virtual_random(void *bytes, size_t size) REPLACES(randombytes_buf);
int virtual_timer_start(uv_timer_t *, uv_timer_cb, uint64_t, uint64_t) REPLACES(uv_timer_start);
int virtual_timer_stop(uv_timer_t *handle) REPLACES(uv_timer_stop);
void virtual_close(uv_handle_t *handle, uv_close_cb callback) REPLACES(uv_close);
int virtual_async_send(uv_async_t *signal) REPLACES(uv_async_send);

int real_timer_start(uv_timer_t *, uv_timer_cb, uint64_t, uint64_t) ORIGINAL(uv_timer_start);
int real_timer_stop(uv_timer_t *handle) ORIGINAL(uv_timer_stop);
void real_close(uv_handle_t *handle, uv_close_cb callback) ORIGINAL(uv_close);
int real_async_send(uv_async_t *signal) ORIGINAL(uv_async_send);

/* Time and chance. */

time_t virtual_time(time_t *copy)
{
    time_t now = EPOCH_UNIX_S + (time_t)(now_us / SECOND_US);
    return copy ? *copy = now : now;
}

int virtual_gettime(clockid_t clock, struct timespec *now)
{
    now->tv_sec = clock == CLOCK_REALTIME ? virtual_time(NULL) : (time_t)(now_us / SECOND_US);
    now->tv_nsec = (long)(now_us % SECOND_US * 1000);
    return 0;
}

void virtual_random_seed(uint64_t seed)
{
    random_state = random_mix(seed);
}

void virtual_random(void *bytes, size_t size)
{
    for (uint8_t *at = bytes; at < (uint8_t *)bytes + size; at++)
        *at = (uint8_t)random_mix(random_state++);
}

/* Timers. */

static void forget_timer(const void *handle)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < timers.count; i++)
        if (timers.items[i].handle != handle)
            timers.items[kept++] = timers.items[i];
    timers.count = kept;
}

int virtual_timer_start(uv_timer_t *handle, uv_timer_cb callback, uint64_t timeout_ms,
                        uint64_t repeat_ms)
{
    forget_timer(handle);
    virtual_timer added = { handle, callback, now_us + timeout_ms * 1000, repeat_ms };
    int failure = real_timer_start(handle, callback, NEVER_MS, 0);
    return failure ? failure : array_push(&timers, added) ? 0 : UV_ENOMEM;
}

int virtual_timer_stop(uv_timer_t *handle)
{
    forget_timer(handle);
    return real_timer_stop(handle);
}

void virtual_close(uv_handle_t *handle, uv_close_cb callback)
{
    forget_timer(handle);
    real_close(handle, callback);
}

static const virtual_timer *earliest_timer(uint64_t end_us)
{
    const virtual_timer *earliest = NULL;
    for (uint32_t i = 0; i < timers.count; i++)
        if (timers.items[i].due_us < (earliest ? earliest->due_us : end_us + 1))
            earliest = &timers.items[i];
    return earliest;
}

static void fire(virtual_timer due)
{
    now_us = due.due_us;
    if (due.repeat_ms)
        virtual_timer_start(due.handle, due.callback, due.repeat_ms, due.repeat_ms);
    else
        virtual_timer_stop(due.handle);
    due.callback(due.handle);
}

/* Signals. */

int virtual_async_send(uv_async_t *signal)
{
    int failure = real_async_send(signal);
    pthread_mutex_lock(&signals_lock);
    signals++;
    pthread_cond_broadcast(&signalled);
    pthread_mutex_unlock(&signals_lock);
    return failure;
}

uint64_t virtual_clock_signals(void)
{
    return signals;
}

void virtual_clock_await_signal(uint64_t seen)
{
    pthread_mutex_lock(&signals_lock);
    while (signals == seen)
        pthread_cond_wait(&signalled, &signals_lock);
    pthread_mutex_unlock(&signals_lock);
}

/* Running. */

/* A request is work on libuv's own threads, such as writing a save. It takes no virtual time. */
void virtual_clock_settle(uv_loop_t *loop)
{
    for (bool busy = true; busy;) {
        uint64_t seen = signals;
        bool alive = uv_run(loop, loop->active_reqs.count ? UV_RUN_ONCE : UV_RUN_NOWAIT);
        busy = alive && (signals != seen || loop->active_reqs.count || !uv_backend_timeout(loop));
    }
}

void virtual_clock_run_until(uv_loop_t *loop, uint64_t end_us)
{
    virtual_clock_settle(loop);
    for (const virtual_timer *due; (due = earliest_timer(end_us));) {
        fire(*due);
        virtual_clock_settle(loop);
    }
    now_us = end_us;
}
