/* A typed, growable array, empty when zeroed. The macros evaluate `array` more than once. */
#ifndef COMMON_BASE_ARRAY_H
#define COMMON_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define ARRAY(type)        \
    struct {               \
        type *items;       \
        uint32_t count;    \
        uint32_t capacity; \
    }

#define COUNT_OF(fixed_array) (sizeof(fixed_array) / sizeof((fixed_array)[0]))

/* Raises the capacity to `wanted` items. False, with the array unchanged, if memory runs out. */
#define array_reserve(array, wanted)                                                        \
    ((wanted) <= (array)->capacity ||                                                       \
     ((array)->items =                                                                      \
          array_grow((array)->items, &(array)->capacity, (wanted), sizeof *(array)->items), \
      (wanted) <= (array)->capacity))

/* Appends one item. False when memory runs out. */
#define array_push(array, ...)                           \
    (array_reserve(array, (size_t)(array)->count + 1) && \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* Appends copies of `added` items. False when memory runs out. */
#define array_append(array, from, added)                                                     \
    (array_reserve(array, (size_t)(array)->count + (added)) &&                               \
     (array_copy_tail((array)->items, &(array)->count, from, added, sizeof *(array)->items), \
      true))

/* Lengthens the array to at least `wanted` items; the new ones are zero. */
#define array_extend(array, wanted)   \
    ((wanted) <= (array)->count ||    \
     (array_reserve(array, wanted) && \
      (array_zero_tail((array)->items, &(array)->count, (wanted), sizeof *(array)->items), true)))

#define array_free(array) \
    (free((array)->items), (array)->items = NULL, (array)->count = (array)->capacity = 0)

/* Returns the items, which may have moved. `capacity` changes only on success. */
void *array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size);
void array_zero_tail(void *items, uint32_t *count, size_t wanted, size_t item_size);

/* With nothing to add, either pointer may be NULL, which memcpy does not allow. */
static inline void array_copy_tail(void *items, uint32_t *count, const void *from, size_t added,
                                   size_t item_size)
{
    if (added)
        memcpy((char *)items + *count * item_size, from, added * item_size);
    *count += (uint32_t)added;
}

#endif
