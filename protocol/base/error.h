/* A message that says why something failed, filled by the callee and owned by the caller. */
#ifndef PROTOCOL_BASE_ERROR_H
#define PROTOCOL_BASE_ERROR_H

#include <stdbool.h>
#include <stdint.h>
#include <tickwire/cause.h>

#ifdef __GNUC__
#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define PRINTF_LIKE(format_index)
#endif

typedef struct error {
    char text[256];
    uint8_t cause; /* enum tw_cause, for a message that may close a client */
} error;

/* The arguments may include `problem->text` itself, to add context to it. The cause becomes
 * TW_CAUSE_OTHER. */
void error_set(error *problem, const char *format, ...) PRINTF_LIKE(2);

/* Sets the message and is false, so that a function can `return error_fail(...)`. */
#define error_fail(problem, ...) (error_set(problem, __VA_ARGS__), false)
#define error_fail_as(problem, cause, ...) \
    (error_set(problem, __VA_ARGS__), error_blame(problem, cause))

/* Gives a message that is set already its cause, and is false. */
static inline bool error_blame(error *problem, enum tw_cause cause)
{
    problem->cause = (uint8_t)cause;
    return false;
}

#define ERROR_OUT_OF_MEMORY (&(const error){ .text = "out of memory" })

#endif
