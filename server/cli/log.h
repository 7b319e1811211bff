/* Levelled logging to standard error, from any thread. Whatever bytes a message holds, it becomes
 * one printable line of at most 1 KiB, written whole. */
#ifndef SERVER_CLI_LOG_H
#define SERVER_CLI_LOG_H

#include "protocol/base/error.h"

typedef enum log_level { LOG_DEBUG, LOG_INFO, LOG_WARNING, LOG_ERROR } log_level;

/* In the order of log_level and ended by NULL, so that they serve as an option's choices. */
extern const char *const log_level_names[];

/* Drops what is less grave than `level`, which is LOG_INFO until this is called. */
void log_set_level(log_level level);

void log_write(log_level level, const char *format, ...) PRINTF_LIKE(2);

#define log_debug(...) log_write(LOG_DEBUG, __VA_ARGS__)
#define log_info(...) log_write(LOG_INFO, __VA_ARGS__)
#define log_warning(...) log_write(LOG_WARNING, __VA_ARGS__)
#define log_error(...) log_write(LOG_ERROR, __VA_ARGS__)

#endif
