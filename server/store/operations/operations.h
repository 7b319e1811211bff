/* All that the store can be asked to do. job.h says how to write an operation. */
#ifndef SERVER_STORE_OPERATIONS_OPERATIONS_H
#define SERVER_STORE_OPERATIONS_OPERATIONS_H

#include "server/store/operations/job.h"

/* The one that the request's "operation" names, or NULL. */
const store_operation *operations_find(const control_message *request);

#endif
