#include "common/cli/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { SPARE_DESCRIPTORS = 32 }; /* the standard streams, the loop's own and the resolver's */

void descriptors_open_standard(void)
{
    /* open takes the lowest number that is free. */
    int opened = STDIN_FILENO;
    while (opened >= STDIN_FILENO && opened <= STDERR_FILENO)
        opened = open("/dev/null", O_RDWR);
    if (opened >= 0)
        close(opened);
}

bool descriptors_allow(uint32_t clients, uint32_t per_client, error *problem)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return error_fail(problem, "cannot read the limit on open files: %s", strerror(errno));
    rlim_t needed = (rlim_t)clients * per_client + SPARE_DESCRIPTORS;
    if (limit.rlim_max < needed)
        return error_fail(problem, "%u clients need %ju open files, but `ulimit -Hn` allows %ju",
                          clients, (uintmax_t)needed, (uintmax_t)limit.rlim_max);
    limit.rlim_cur = limit.rlim_max;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
           error_fail(problem, "cannot raise the limit on open files: %s", strerror(errno));
}
