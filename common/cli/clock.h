/* The clocks. */
#ifndef COMMON_CLI_CLOCK_H
#define COMMON_CLI_CLOCK_H

#include <stdint.h>

/* CLOCK_MONOTONIC, from any thread. */
uint64_t clock_now_ns(void);
uint64_t clock_now_us(void);
double clock_now_seconds(void);

/* Since 1970, for times that machines compare. It may jump. */
int64_t clock_unix_ms(void);

#endif
