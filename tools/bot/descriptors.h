/* Raises the limit on open files. Each client has its own socket, and the usual limit is 1,024. */
#ifndef TOOLS_BOT_DESCRIPTORS_H
#define TOOLS_BOT_DESCRIPTORS_H

#include "common/base/error.h"

/* Raises the limit as far as the system allows. False if that is too few for the clients. */
bool descriptors_allow(uint32_t clients, uint32_t per_client, error *problem);

#endif
