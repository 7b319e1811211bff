/* A message that says why something failed, filled by the callee and owned by the caller. */
#ifndef PROTOCOL_BASE_ERROR_H
#define PROTOCOL_BASE_ERROR_H

#include <stdbool.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct error {
    char text[256];
} error;

/* The arguments may include `problem->text` itself, to add context to it. */
void error_set(error *problem, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and is false, so that a function can `return error_fail(...)`. */
#define error_fail(problem, ...) (error_set(problem, __VA_ARGS__), false)

#endif
