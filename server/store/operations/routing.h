/* The operations of server/calls/routing_call.h. */
#ifndef SERVER_STORE_OPERATIONS_ROUTING_H
#define SERVER_STORE_OPERATIONS_ROUTING_H

#include "server/store/operations/job.h"

bool routing_locate(store_job *job);
bool routing_place(store_job *job);
bool routing_send(store_job *job);

#endif
