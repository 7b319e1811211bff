/* Logs why clients got no connection, since a page learns only that it failed. Anyone can cause
 * such a line, so only a few are written at a time. */
#ifndef SERVER_WEB_REFUSAL_LOG_H
#define SERVER_WEB_REFUSAL_LOG_H

#include "common/base/error.h"

#include <stdint.h>

/* Starts as zero, and belongs to one thread. */
typedef struct refusal_log {
    uint64_t window_us;
    uint32_t lines_in_window;
} refusal_log;

void refusal_log_write(refusal_log *self, const char *format, ...) PRINTF_LIKE(2);

#endif
