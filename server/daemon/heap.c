#include "server/daemon/heap.h"

#include <malloc.h>

enum { PERIOD_MS = 60000 };

static uv_timer_t timer;
static uv_work_t work;

static void trim(uv_work_t *unused)
{
    (void)unused;
    malloc_trim(0);
}

static void on_timer(uv_timer_t *handle);

static void wait_for_next(uv_work_t *unused, int status)
{
    (void)unused;
    (void)status;
    uv_timer_start(&timer, on_timer, PERIOD_MS, 0);
}

static void on_timer(uv_timer_t *handle)
{
    uv_queue_work(handle->loop, &work, trim, wait_for_next);
}

void heap_start_trimming(uv_loop_t *loop)
{
    uv_timer_init(loop, &timer);
    uv_unref((uv_handle_t *)&timer);
    uv_timer_start(&timer, on_timer, PERIOD_MS, 0);
}
