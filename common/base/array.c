#include "common/base/array.h"

void *array_grow(void *items, uint32_t *capacity, size_t wanted, size_t item_size)
{
    uint64_t grown = (uint64_t)*capacity + *capacity / 2 + 4;
    if (grown < wanted)
        grown = wanted;
    if (grown > UINT32_MAX || grown > SIZE_MAX / item_size)
        return items;

    void *moved = realloc(items, (size_t)grown * item_size);
    if (!moved)
        return items;
    *capacity = (uint32_t)grown;
    return moved;
}

void array_zero_tail(void *items, uint32_t *count, size_t wanted, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = (uint32_t)wanted;
}
