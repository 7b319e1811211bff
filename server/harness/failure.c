#include "server/harness/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void (*test_print_location)(void);

void test_fail(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    if (test_print_location)
        test_print_location();
    _Exit(EXIT_FAILURE);
}
