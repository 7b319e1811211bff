/* The operations on a game's own values and scores. */
#ifndef SERVER_STORE_OPERATIONS_VALUES_H
#define SERVER_STORE_OPERATIONS_VALUES_H

#include "server/store/operations/job.h"

/* Lua and JavaScript hold every whole number up to this. */
#define VALUES_MAX_SCORE ((INT64_C(1) << 53) - 1)

/* A page ends with the row that brings it to this, by store_row_bytes. */
enum { VALUES_PAGE_BYTES = 1 << 20 };

/* The "steps" of tw_store. */
bool values_run_steps(store_job *job);

/* Up to "limit" collections whose names follow "after". Each row has a name as its key, and as its
 * rank the number of keys that have scores. */
bool values_list_collections(store_job *job);

#endif
