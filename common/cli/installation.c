#include "common/cli/installation.h"

#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

static const char *prefix = "..";

static void find_prefix(void)
{
    static char program[PATH_MAX];
    if (readlink("/proc/self/exe", program, sizeof program - 1) > 0)
        prefix = dirname(dirname(program));
}

const char *installation_prefix(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_prefix);
    return prefix;
}
