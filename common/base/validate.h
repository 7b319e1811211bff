/* Invariants. A cheap one is stated with assert. A validator checks a whole structure, with
 * asserts, and is too slow for anything but the tests: only TICKWIRE_VALIDATE builds run it. */
#ifndef COMMON_BASE_VALIDATE_H
#define COMMON_BASE_VALIDATE_H

#include <assert.h>

#ifdef TICKWIRE_VALIDATE
#define VALIDATE(call) (call)
#else
#define VALIDATE(call) ((void)0)
#endif

#endif
