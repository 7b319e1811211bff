/* The standard descriptors of a program. */
#ifndef COMMON_CLI_DESCRIPTORS_H
#define COMMON_CLI_DESCRIPTORS_H

/* Opens /dev/null as each of 0, 1 and 2 that is closed. Otherwise a socket or a save would take
 * that number, and be sent the log. Call it first in `main`. */
void descriptors_open_standard(void);

#endif
