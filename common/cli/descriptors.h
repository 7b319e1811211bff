/* A program's file descriptors. */
#ifndef COMMON_CLI_DESCRIPTORS_H
#define COMMON_CLI_DESCRIPTORS_H

#include "common/base/error.h"

/* Opens /dev/null as each of 0, 1 and 2 that is closed. Otherwise a socket or a save would take
 * that number, and be sent the log. Call it first in `main`. */
void descriptors_open_standard(void);

/* Raises the limit on open files, which is usually 1,024, as far as the system allows. False if
 * that is too few for the clients. */
bool descriptors_allow(uint32_t clients, uint32_t per_client, error *problem);

#endif
