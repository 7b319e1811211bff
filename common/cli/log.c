#include "common/cli/log.h"

#include "common/base/text.h"

#include <jansson.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

/* From a signal handler, where neither printf nor gmtime is safe. */

typedef struct plain_line {
    size_t length;
    char text[MAX_MESSAGE];
} plain_line;

static void put_texts(plain_line *line, const char *const *texts)
{
    for (; *texts; texts++)
        for (const char *at = *texts; *at && line->length < sizeof line->text; at++)
            line->text[line->length++] = *at;
}

#define PUT(line, ...) put_texts(line, (const char *const[]){ __VA_ARGS__, NULL })

/* With as many digits as `first_place` has. */
static void put_number(plain_line *line, long number, long first_place, const char *after)
{
    for (long place = first_place; place; place /= 10)
        PUT(line, ((char[]){ (char)('0' + number / place % 10), '\0' }));
    PUT(line, after);
}

static long days_in(long year, long month)
{
    static const long usual[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    return usual[month] + (month == 1 && year % 4 == 0 && (year % 100 || year % 400 == 0));
}

static void put_time(plain_line *line)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long day = now.tv_sec / 86400, month = 1970L * 12;
    for (; day >= days_in(month / 12, month % 12); month++)
        day -= days_in(month / 12, month % 12);
    put_number(line, month / 12, 1000, "-");
    put_number(line, month % 12 + 1, 10, "-");
    put_number(line, day + 1, 10, "T");
    put_number(line, now.tv_sec / 3600 % 24, 10, ":");
    put_number(line, now.tv_sec / 60 % 60, 10, ":");
    put_number(line, now.tv_sec % 60, 10, ".");
    put_number(line, now.tv_nsec / 1000000, 100, "Z");
}

void log_from_signal(const char *session, const char *const *parts)
{
    bool is_json = chosen_format == LOG_JSON;
    plain_line line = { 0 };
    PUT(&line, is_json ? "{\"time\":\"" : "");
    put_time(&line);
    PUT(&line, is_json ? "\",\"level\":\"error\"," : " error   ");
    if (is_json && session)
        PUT(&line, "\"session\":\"", session, "\",");
    PUT(&line, is_json ? "\"message\":\"" : "");
    put_texts(&line, parts);
    PUT(&line, is_json ? "\"}\n" : "\n");
    (void)!write(STDERR_FILENO, line.text, line.length);
}
