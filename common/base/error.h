/* A message that says why something failed, filled by the callee and owned by the caller. */
#ifndef COMMON_BASE_ERROR_H
#define COMMON_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct error {
    char text[256];
    uint8_t cause; /* for a program to act on: a tw_cause, or zero for no particular one */
} error;

/* The arguments may include `problem->text` itself, to add context to it. The cause becomes
 * zero. */
void error_set(error *problem, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and is false, so that a function can `return error_fail(...)`. */
#define error_fail(problem, ...) (error_set(problem, __VA_ARGS__), false)
#define error_fail_as(problem, cause, ...) \
    (error_set(problem, __VA_ARGS__), error_blame(problem, cause))

/* Sets the cause of a message that is already set, and returns false. */
static inline bool error_blame(error *problem, unsigned cause)
{
    problem->cause = (uint8_t)cause;
    return false;
}

#define ERROR_OUT_OF_MEMORY (&(const error){ .text = "out of memory" })

#endif
