#include "server/cli/log.h"

#include "protocol/base/text.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MAX_MESSAGE = 980 };

const char *const log_level_names[] = { "debug", "info", "warning", "error", NULL };

static atomic_uint threshold = LOG_INFO;

void log_set_level(log_level level)
{
    threshold = level;
}

static void write_line(log_level level, const char *text)
{
    struct timespec now;
    struct tm calendar;
    char date[32];
    clock_gettime(CLOCK_REALTIME, &now);
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    fprintf(stderr, "%s.%03ldZ %-7s %s\n", date, now.tv_nsec / 1000000, log_level_names[level],
            text);
}

void log_write(log_level level, const char *format, ...)
{
    if (level < threshold)
        return;

    char raw[MAX_MESSAGE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(raw, sizeof raw, format, arguments);
    va_end(arguments);

    char printable[MAX_MESSAGE];
    text_copy_printable(printable, sizeof printable, raw, strlen(raw));
    write_line(level, printable);
}
