/* The operations on the table of characters, as server/calls/character_call.h describes them. */
#ifndef SERVER_STORE_OPERATIONS_CHARACTERS_H
#define SERVER_STORE_OPERATIONS_CHARACTERS_H

#include "server/store/operations/job.h"

bool characters_run_transactions(store_job *job);

#endif
