#include "common/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(error *problem, const char *format, ...)
{
    error message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    *problem = message;
}
