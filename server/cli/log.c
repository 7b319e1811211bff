#include "server/cli/log.h"

#include "protocol/base/text.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MAX_MESSAGE = 980 };

const char *const log_level_names[] = { "debug", "info", "warning", "error", NULL };
const char *const log_format_names[] = { "text", "json", NULL };

static atomic_uint threshold = LOG_INFO, chosen_format = LOG_TEXT;

void log_set_level(log_level level)
{
    threshold = level;
}

void log_set_format(log_format format)
{
    chosen_format = format;
}

static void write_line(const char *session, log_level level, const char *text)
{
    struct timespec now;
    struct tm calendar;
    char time[40];
    clock_gettime(CLOCK_REALTIME, &now);
    size_t length =
        strftime(time, sizeof time, "%Y-%m-%dT%H:%M:%S", gmtime_r(&now.tv_sec, &calendar));
    snprintf(time + length, sizeof time - length, ".%03ldZ", now.tv_nsec / 1000000);
    if (chosen_format == LOG_TEXT) {
        fprintf(stderr, "%s %-7s %s\n", time, log_level_names[level], text);
        return;
    }
    json_t *entry = json_pack("{ss ss ss* ss}", "time", time, "level", log_level_names[level],
                              "session", session, "message", text);
    char *line = json_dumps(entry, JSON_COMPACT);
    if (line)
        fprintf(stderr, "%s\n", line);
    free(line);
    json_decref(entry);
}

void log_about(const char *session, log_level level, const char *format, ...)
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
    write_line(session, level, printable);
}
