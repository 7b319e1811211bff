/* The monotonic clock. */
#ifndef COMMON_CLI_CLOCK_H
#define COMMON_CLI_CLOCK_H

#include <stdint.h>

/* CLOCK_MONOTONIC, from any thread. */
uint64_t clock_now_ns(void);
uint64_t clock_now_us(void);
double clock_now_seconds(void);

#endif
