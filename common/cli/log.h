/* Logging to standard error, from any thread. Each message is written as one printable line,
 * whatever bytes it holds, and is truncated to under 1 KiB. */
#ifndef COMMON_CLI_LOG_H
#define COMMON_CLI_LOG_H

#include "common/base/error.h"

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* Indexed by log_level and ended by NULL, so that they can be an option's choices. */
extern const char *const log_level_names[];

/* Messages below `level` are dropped. The default is LOG_INFO. */
void log_set_level(log_level level);

/* For a message that is costly to prepare. */
bool log_is_enabled(log_level level);

typedef enum log_format { LOG_TEXT, LOG_JSON } log_format;
extern const char *const log_format_names[];

/* The default is text. A JSON line has "time", "level", "message" and maybe "session". */
void log_set_format(log_format format);

/* From here on, neither the log nor anything printed to stdout or stderr waits for a reader that
 * has stalled: lines are queued, and dropped and counted when the queue is full. Until then each
 * line is written at once. Call it once, before any other thread starts. */
bool log_start(error *problem);

/* Waits for queued lines, unless their reader has stalled. exit calls it, but _Exit does not. */
void log_flush(void);

uint64_t log_dropped_lines(void);

/* `session` names the session that the message is about, or is NULL. */
void log_about(const char *session, log_level level, const char *format, ...) PRINTF_LIKE(3);

/* Logs an error from a signal handler, without allocating, and flushes. `parts` ends with NULL, and
 * must be printable UTF-8. */
void log_from_signal(const char *session, const char *const *parts);

#define log_write(...) log_about(NULL, __VA_ARGS__)

#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)

#endif
