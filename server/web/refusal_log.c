#include "server/web/refusal_log.h"

#include "common/cli/clock.h"
#include "common/cli/log.h"

enum { WINDOW_US = 10000000, LINES_PER_WINDOW = 10 };

void refusal_log_write(refusal_log *self, const char *format, ...)
{
    uint64_t now_us = clock_now_us();
    if (now_us - self->window_us >= WINDOW_US)
        *self = (refusal_log){ .window_us = now_us };
    if (self->lines_in_window == LINES_PER_WINDOW)
        return;
    char line[512];
    FORMAT_ARGUMENTS(line, format);
    bool is_last = ++self->lines_in_window == LINES_PER_WINDOW;
    log_info("%s%s", line, is_last ? " (no more of these are logged for a few seconds)" : "");
}
