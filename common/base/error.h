/* A message that says why something failed, filled by the callee and owned by the caller. */
#ifndef COMMON_BASE_ERROR_H
#define COMMON_BASE_ERROR_H

#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

/* In a PRINTF_LIKE function: prints its `format` and the arguments after it into a char array. */
#define FORMAT_ARGUMENTS(array, format)                     \
    do {                                                    \
        va_list arguments;                                  \
        va_start(arguments, format);                        \
        vsnprintf(array, sizeof(array), format, arguments); \
        va_end(arguments);                                  \
    } while (0)

typedef struct error {
    char text[256];
    uint8_t cause; /* a tw_cause for programs to act on, or zero if none applies */
} error;

/* Resets the cause to zero. To add context, pass `problem->text` itself as an argument. */
void error_set(error *problem, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and evaluates to false, so that a function can `return error_fail(...)`. */
#define error_fail(problem, ...) (error_set(problem, __VA_ARGS__), false)
#define error_fail_as(problem, cause, ...) \
    (error_set(problem, __VA_ARGS__), error_with_cause(problem, cause))

/* Sets the cause of a message that is already set, and returns false. */
static inline bool error_with_cause(error *problem, unsigned cause)
{
    problem->cause = (uint8_t)cause;
    return false;
}

/* Zeroed memory, or else NULL and the message "out of memory". */
void *allocate_or_fail(size_t size, error *problem);

#define ERROR_OUT_OF_MEMORY (&(const error){ .text = "out of memory" })

#endif
