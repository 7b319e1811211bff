/* Fails one allocation of this process, whichever library or thread makes it. */
#ifndef TESTS_LIMITS_FAMINE_H
#define TESTS_LIMITS_FAMINE_H

#include <stdbool.h>
#include <stdint.h>

/* The allocation with this number, counting from 1 and from now, is to fail. */
void famine_begin(uint64_t doomed);

bool famine_has_come(void);

/* Says whether it came. */
bool famine_end(void);

#endif
