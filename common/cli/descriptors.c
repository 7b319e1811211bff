#include "common/cli/descriptors.h"

#include <fcntl.h>
#include <unistd.h>

void descriptors_open_standard(void)
{
    /* open takes the lowest number that is free. */
    int opened = STDIN_FILENO;
    while (opened >= STDIN_FILENO && opened <= STDERR_FILENO)
        opened = open("/dev/null", O_RDWR);
    if (opened >= 0)
        close(opened);
}
