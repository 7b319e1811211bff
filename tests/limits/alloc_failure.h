/* Fails one allocation of this process, whichever library or thread makes it. */
#ifndef TESTS_LIMITS_ALLOC_FAILURE_H
#define TESTS_LIMITS_ALLOC_FAILURE_H

#include <stdbool.h>
#include <stdint.h>

/* The allocation with this number, counting from 1 and from now, is to fail. */
void alloc_failure_begin(uint64_t doomed);

bool alloc_failure_happened(void);

/* Says whether it came. */
bool alloc_failure_end(void);

#endif
