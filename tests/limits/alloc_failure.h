/* Fails one allocation of this process, whichever library or thread makes it. */
#ifndef TESTS_LIMITS_ALLOC_FAILURE_H
#define TESTS_LIMITS_ALLOC_FAILURE_H

#include <stdbool.h>
#include <stdint.h>

/* Makes the allocation with this number fail. The next allocation is number 1. */
void alloc_failure_begin(uint64_t failing_allocation);

bool alloc_failure_happened(void);

/* Cancels the failure, and returns whether it had already happened. */
bool alloc_failure_end(void);

#endif
