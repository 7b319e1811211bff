#include "common/cli/clock.h"

#include <time.h>

uint64_t clock_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t clock_now_us(void)
{
    return clock_now_ns() / 1000;
}

double clock_now_seconds(void)
{
    return (double)clock_now_ns() / 1e9;
}

/* ENet reads the wall clock, so changing the date would disconnect its peers. The dynamic linker
 * prefers this definition to ENet's. Link it only into executables, never into a library. */
__attribute__((visibility("default"), used)) uint32_t enet_time_get(void);

uint32_t enet_time_get(void)
{
    return (uint32_t)(clock_now_ns() / 1000000);
}
