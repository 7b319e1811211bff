#include "tools/bot/drivers.h"

#include "common/base/array.h"
#include "common/cli/clock.h"

#include <math.h>
#include <poll.h>

enum {
    CLIENTS_PER_DRIVER = 1000,

    /* With this many handles, a driver sleeps a millisecond between rounds. Waking it for each
     * packet would cost more than the packet does, and on loopback the server would pay for it. */
    HANDLES_FOR_BATCHING = 256,
};

typedef struct driver {
    uv_thread_t thread;
    uv_mutex_t turnstile; /* held by a thread that waits for the lock, so that it gets it next */
    uv_mutex_t lock;      /* guards what follows, and the bots on the loop */
    uv_loop_t loop;
    uv_async_t wake;
    bool stopping;
    double busy_seconds;
} driver;

struct drivers {
    uint32_t count;
    driver all[];
};

static void take_lock(driver *self)
{
    uv_mutex_lock(&self->turnstile);
    uv_mutex_lock(&self->lock);
    uv_mutex_unlock(&self->turnstile);
}

static void drive(void *argument)
{
    driver *self = argument;
    for (take_lock(self); !self->stopping; take_lock(self)) {
        double start_seconds = clock_now_seconds();
        uv_run(&self->loop, UV_RUN_NOWAIT);
        self->busy_seconds += clock_now_seconds() - start_seconds;

        struct pollfd events = { uv_backend_fd(&self->loop), POLLIN, 0 };
        int timeout_ms = uv_backend_timeout(&self->loop);
        bool batches = self->loop.active_handles >= HANDLES_FOR_BATCHING;
        uv_mutex_unlock(&self->lock);
        poll(&events, !batches, batches ? 1 : timeout_ms);
    }
    uv_mutex_unlock(&self->lock);
}

static void close_handle(uv_handle_t *handle, void *context)
{
    (void)context;
    if (!uv_is_closing(handle))
        uv_close(handle, NULL);
}

/* Without its thread, and unlocked. */
static void free_driver(driver *self)
{
    uv_walk(&self->loop, close_handle, NULL);
    uv_run(&self->loop, UV_RUN_DEFAULT);
    uv_loop_close(&self->loop);
    uv_mutex_destroy(&self->turnstile);
    uv_mutex_destroy(&self->lock);
}

static int start_driver(driver *self)
{
    int status = uv_loop_init(&self->loop);
    if (status)
        return status;
    /* On Linux these cannot fail. */
    uv_mutex_init(&self->turnstile);
    uv_mutex_init(&self->lock);
    uv_async_init(&self->loop, &self->wake, NULL);

    uv_mutex_lock(&self->lock);
    status = uv_thread_create(&self->thread, drive, self);
    if (status) {
        uv_mutex_unlock(&self->lock);
        free_driver(self);
    }
    return status;
}

drivers *drivers_create(uint32_t count, uint32_t clients, error *problem)
{
    uint32_t wanted = (clients + CLIENTS_PER_DRIVER - 1) / CLIENTS_PER_DRIVER;
    if (!count)
        count = wanted < uv_available_parallelism() ? wanted : uv_available_parallelism();
    drivers *self = allocate_or_fail(sizeof *self + count * sizeof *self->all, problem);
    for (; self && self->count < count; self->count++) {
        int status = start_driver(&self->all[self->count]);
        if (status) {
            error_set(problem, "cannot start a thread: %s", uv_strerror(status));
            drivers_destroy(self);
            return NULL;
        }
    }
    return self;
}

void drivers_destroy(drivers *self)
{
    if (!self)
        return;
    for (uint32_t i = 0; i < self->count; i++)
        self->all[i].stopping = true;
    drivers_resume(self);
    for (uint32_t i = 0; i < self->count; i++) {
        uv_thread_join(&self->all[i].thread);
        free_driver(&self->all[i]);
    }
    free(self);
}

void drivers_pause(drivers *self)
{
    /* All turnstiles first, so that the drivers finish their rounds at the same time. */
    for (uint32_t i = 0; i < self->count; i++)
        uv_mutex_lock(&self->all[i].turnstile);
    for (uint32_t i = 0; i < self->count; i++) {
        uv_mutex_lock(&self->all[i].lock);
        uv_update_time(&self->all[i].loop);
    }
    for (uint32_t i = 0; i < self->count; i++)
        uv_mutex_unlock(&self->all[i].turnstile);
}

void drivers_resume(drivers *self)
{
    for (uint32_t i = 0; i < self->count; i++) {
        uv_async_send(&self->all[i].wake);
        uv_mutex_unlock(&self->all[i].lock);
    }
}

uint32_t drivers_count(const drivers *self)
{
    return self->count;
}

uv_loop_t *drivers_loop_for(drivers *self, uint32_t bot_index)
{
    return &self->all[bot_index % self->count].loop;
}

void drivers_restart_busy_time(drivers *self)
{
    for (uint32_t i = 0; i < self->count; i++)
        self->all[i].busy_seconds = 0;
}

double drivers_busy_seconds(const drivers *self)
{
    double longest = 0;
    for (uint32_t i = 0; i < self->count; i++)
        longest = fmax(longest, self->all[i].busy_seconds);
    return longest;
}
