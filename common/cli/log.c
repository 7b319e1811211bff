#include "common/cli/log.h"

#include "common/base/text.h"
#include "common/cli/standard_streams.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_MESSAGE = 980, MAX_LINE = 3 * MAX_MESSAGE /* with escapes, in JSON */ };

const char *const log_level_names[] = { "debug", "info", "warning", "error", NULL };
const char *const log_format_names[] = { "text", "json", NULL };

static atomic_uint min_level = LOG_INFO, chosen_format = LOG_TEXT;
static output_queue *out_queue, *err_queue; /* NULL before log_start */

void log_set_level(log_level level)
{
    min_level = level;
}

bool log_is_enabled(log_level level)
{
    return level >= min_level;
}

void log_set_format(log_format format)
{
    chosen_format = format;
}

/* Builds text without printf or gmtime, which are not safe in a signal handler. */
typedef struct line_buffer {
    size_t length;
    char text[MAX_MESSAGE];
} line_buffer;

static void append_texts(line_buffer *line, const char *const *texts)
{
    for (; *texts; texts++)
        for (const char *at = *texts; *at && line->length < sizeof line->text; at++)
            line->text[line->length++] = *at;
}

#define APPEND(line, ...) append_texts(line, (const char *const[]){ __VA_ARGS__, NULL })

/* Pads with zeros to as many digits as `divisor` has. */
static void append_number(line_buffer *line, long number, long divisor, const char *after)
{
    for (long place = divisor; place; place /= 10)
        APPEND(line, ((char[]){ (char)('0' + number / place % 10), '\0' }));
    APPEND(line, after);
}

static long days_in_month(long year, long month)
{
    static const long days[] = { 31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31 };
    return days[month] + (month == 1 && year % 4 == 0 && (year % 100 || year % 400 == 0));
}

static void append_time(line_buffer *line)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    long day = now.tv_sec / 86400, month = 1970L * 12;
    for (; day >= days_in_month(month / 12, month % 12); month++)
        day -= days_in_month(month / 12, month % 12);
    append_number(line, month / 12, 1000, "-");
    append_number(line, month % 12 + 1, 10, "-");
    append_number(line, day + 1, 10, "T");
    append_number(line, now.tv_sec / 3600 % 24, 10, ":");
    append_number(line, now.tv_sec / 60 % 60, 10, ":");
    append_number(line, now.tv_sec % 60, 10, ".");
    append_number(line, now.tv_nsec / 1000000, 100, "Z");
}

/* Returns the length with the newline, or zero if memory runs out. */
static size_t format_line(char line[MAX_LINE], const char *session, log_level level,
                          const char *text)
{
    line_buffer time = { 0 };
    append_time(&time);
    if (chosen_format == LOG_TEXT)
        return (size_t)snprintf(line, MAX_LINE, "%s %-7s %s\n", time.text, log_level_names[level],
                                text);
    json_t *entry = json_pack("{ss ss ss* ss}", "time", time.text, "level", log_level_names[level],
                              "session", session, "message", text);
    size_t length = json_dumpb(entry, line, MAX_LINE, JSON_COMPACT);
    json_decref(entry);
    if (!length || length >= MAX_LINE)
        return 0;
    line[length] = '\n';
    return length + 1;
}

void log_about(const char *session, log_level level, const char *format, ...)
{
    if (!log_is_enabled(level))
        return;

    char raw[MAX_MESSAGE], printable[MAX_MESSAGE], line[MAX_LINE];
    FORMAT_ARGUMENTS(raw, format);
    text_copy_printable(printable, sizeof printable, raw, strlen(raw));
    size_t length = format_line(line, session, level, printable);
    if (err_queue)
        output_queue_write(err_queue, line, length);
    else
        fwrite(line, 1, length, stderr);
}

static void append_escaped(line_buffer *line, const char *const *texts)
{
    for (; *texts; texts++)
        for (const char *at = *texts; *at; at++)
            APPEND(line, *at == '"' || *at == '\\' ? "\\" : "", ((char[]){ *at, '\0' }));
}

void log_from_signal(const char *session, const char *const *parts)
{
    bool is_json = chosen_format == LOG_JSON;
    line_buffer line = { 0 };
    APPEND(&line, is_json ? "{\"time\":\"" : "");
    append_time(&line);
    APPEND(&line, is_json ? "\",\"level\":\"error\"," : " error   ");
    if (is_json && session)
        APPEND(&line, "\"session\":\"", session, "\",");
    APPEND(&line, is_json ? "\"message\":\"" : "");
    (is_json ? append_escaped : append_texts)(&line, parts);
    APPEND(&line, is_json ? "\"}\n" : "\n");
    if (err_queue) {
        output_queue_flush(out_queue);
        output_queue_write_last(err_queue, line.text, line.length);
    } else {
        (void)!write(STDERR_FILENO, line.text, line.length);
    }
}

/* Queueing. */

/* Whatever the level, since the lines may have been errors. */
static void report_drops(int descriptor, uint64_t lines)
{
    char text[MAX_MESSAGE], line[MAX_LINE];
    snprintf(text, sizeof text, "dropped %" PRIu64 " line%s that standard %s did not take", lines,
             lines == 1 ? "" : "s", descriptor == STDOUT_FILENO ? "output" : "error");
    size_t length = format_line(line, NULL, LOG_WARNING, text);
    if (length)
        output_queue_write_notice(err_queue, line, length);
}

void log_flush(void)
{
    if (!err_queue)
        return;
    /* A game's thread may be stuck with the stream locked. */
    if (ftrylockfile(stdout) == 0) {
        fflush(stdout);
        funlockfile(stdout);
    }
    output_queue_flush(out_queue);
    output_queue_flush(err_queue);
}

bool log_start(error *problem)
{
    out_queue = output_queue_start(STDOUT_FILENO, report_drops, problem);
    err_queue = out_queue ? output_queue_start(STDERR_FILENO, report_drops, problem) : NULL;
    if (!err_queue)
        return false;
    standard_streams_replace(out_queue, err_queue);
    atexit(log_flush);
    return true;
}

uint64_t log_dropped_lines(void)
{
    return err_queue ? output_queue_dropped_lines(out_queue) + output_queue_dropped_lines(err_queue)
                     : 0;
}
