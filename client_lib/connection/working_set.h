/* For a program that polls thousands of clients in turn: see common/base/working_set.h. */
#ifndef CLIENT_LIB_CONNECTION_WORKING_SET_H
#define CLIENT_LIB_CONNECTION_WORKING_SET_H

#include "common/base/working_set.h"

#include <tickwire/client.h>

/* Adds the memory that every poll reads. */
void client_list_working_set(const tw_client *client, working_set *lines);

#endif
