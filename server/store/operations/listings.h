/* The table of sessions that have labels. server/calls/directory_call.h has the operations. */
#ifndef SERVER_STORE_OPERATIONS_LISTINGS_H
#define SERVER_STORE_OPERATIONS_LISTINGS_H

#include "server/store/operations/job.h"

bool listings_write(store_job *job);
bool listings_read(store_job *job);

#endif
