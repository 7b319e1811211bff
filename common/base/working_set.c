#include "common/base/working_set.h"

#include "common/base/prefetch.h"

void working_set_add(working_set *self, const void *address, size_t size)
{
    if (!address || !size || !array_reserve(self, WORKING_SET_MAX_LINES))
        return;
    uintptr_t line = (uintptr_t)address / CACHE_LINE * CACHE_LINE;
    uintptr_t end =
        (uintptr_t)address + (size < WORKING_SET_MAX_RANGE ? size : WORKING_SET_MAX_RANGE);
    /* Neighbours often share a line. */
    if (self->count && self->items[self->count - 1] == line)
        line += CACHE_LINE;
    for (; line < end && !working_set_is_full(self); line += CACHE_LINE)
        self->items[self->count++] = line;
}

void working_set_prefetch(const working_set *self)
{
    prefetch(self->items, self->count * sizeof *self->items);
    for (uint32_t i = 0; i < self->count; i++)
        prefetch((const void *)self->items[i], 1); /* NOLINT(performance-no-int-to-ptr) */
}
