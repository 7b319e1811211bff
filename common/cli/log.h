/* Levelled logging to standard error, from any thread. Whatever bytes a message holds, it becomes
 * one printable line, written whole. A message is cut short of 1 KiB. */
#ifndef COMMON_CLI_LOG_H
#define COMMON_CLI_LOG_H

#include "common/base/error.h"

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* In the order of log_level and ended by NULL, so that they serve as an option's choices. */
extern const char *const log_level_names[];

/* Drops what is less grave than `level`, which is LOG_INFO until this is called. */
void log_set_level(log_level level);

typedef enum log_format { LOG_TEXT, LOG_JSON } log_format;
extern const char *const log_format_names[];

/* Text until this is called. A JSON line has "time", "level", "message" and maybe "session". */
void log_set_format(log_format format);

/* `session` is the name of the one that the message is about, or NULL. */
void log_about(const char *session, log_level level, const char *format, ...) PRINTF_LIKE(3);

/* An error from a signal handler. It takes no lock and allocates nothing, and so escapes nothing:
 * the parts, ended by NULL, must be printable ASCII without quotes or backslashes. */
void log_from_signal(const char *session, const char *const *parts);

#define log_write(...) log_about(NULL, __VA_ARGS__)

#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)

#endif
