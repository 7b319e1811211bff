#include "common/base/error.h"

#include <stdlib.h>

void error_set(error *problem, const char *format, ...)
{
    error message = { 0 };
    FORMAT_ARGUMENTS(message.text, format);
    *problem = message;
}

void *allocate_or_fail(size_t size, error *problem)
{
    void *memory = calloc(1, size);
    if (!memory)
        error_set(problem, "out of memory");
    return memory;
}
