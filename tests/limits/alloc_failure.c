#include "tests/limits/alloc_failure.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static atomic_int_fast64_t remaining;
static _Thread_local bool exempt;

void alloc_failure_begin(uint64_t failing_allocation)
{
    remaining = (int64_t)failing_allocation;
}

bool alloc_failure_happened(void)
{
    return remaining <= 0;
}

bool alloc_failure_end(void)
{
    return atomic_exchange(&remaining, 0) <= 0;
}

/* These wrap the sanitizer's allocator. They are not instrumented, since the sanitizer may call
 * them before it is initialised. */
#define REPLACE(function, parameters, arguments)                                   \
    __attribute__((visibility("default"),                                          \
                   no_sanitize("address", "undefined"))) void *function parameters \
    {                                                                              \
        static __typeof__(function) *real;                                         \
        if (!real)                                                                 \
            *(void **)&real = dlsym(RTLD_NEXT, #function);                         \
        if (exempt || atomic_fetch_sub(&remaining, 1) != 1)                        \
            return real arguments;                                                 \
        errno = ENOMEM;                                                            \
        return NULL;                                                               \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
REPLACE(malloc, (size_t size), (size))
REPLACE(calloc, (size_t count, size_t size), (count, size))
REPLACE(realloc, (void *block, size_t size), (block, size))
REPLACE(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

/* The sanitizer calls this as a thread starts, and aborts if it fails. */
__attribute__((visibility("default"), no_sanitize("address", "undefined"))) int
pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    __typeof__(pthread_getattr_np) *real;
    exempt = true;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    int failure = real(thread, attributes);
    exempt = false;
    return failure;
}

/* The sanitizer's strdup does not go through malloc. */
__attribute__((visibility("default"))) char *strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* glibc's newlocale leaks a name when one of its allocations fails. */
const char *__lsan_default_suppressions(void);

__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:_nl_normalize_codeset";
}
