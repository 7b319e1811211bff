/* Each client has a socket of its own, and a process may open only 1,024 unless it asks. */
#ifndef TOOLS_BOT_DESCRIPTORS_H
#define TOOLS_BOT_DESCRIPTORS_H

#include "common/base/error.h"

#include <stdint.h>

/* Raises the limit as far as the system allows. False if that is too few for the sockets. */
bool descriptors_allow(uint32_t sockets, error *problem);

#endif
