/* The daemon's own variables are the defaults of tickwire-ctl. */
#ifndef TOOLS_CTL_VARIABLE_H
#define TOOLS_CTL_VARIABLE_H

#include <stdlib.h>

static inline const char *variable_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

#endif
