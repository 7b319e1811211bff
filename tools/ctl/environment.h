/* tickwire-ctl takes its defaults from the daemon's environment variables. */
#ifndef TOOLS_CTL_ENVIRONMENT_H
#define TOOLS_CTL_ENVIRONMENT_H

#include <stdlib.h>

static inline const char *getenv_or(const char *name, const char *fallback)
{
    const char *value = getenv(name);
    return value && *value ? value : fallback;
}

#endif
