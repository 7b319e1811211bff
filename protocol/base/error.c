#include "protocol/base/error.h"

#include <stdarg.h>
#include <stdio.h>

void error_set(error *problem, const char *format, ...)
{
    error message = { .cause = TW_CAUSE_OTHER };
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message.text, sizeof message.text, format, arguments);
    va_end(arguments);
    *problem = message;
}
