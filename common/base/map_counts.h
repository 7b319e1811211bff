/* A hash map used for counting. A count of zero takes no space. */
#ifndef COMMON_BASE_MAP_COUNTS_H
#define COMMON_BASE_MAP_COUNTS_H

#include "common/base/map.h"

static inline uint32_t map_count_of(const hash_map *table, uint64_t key)
{
    uint32_t count = map_get(table, key);
    return count == MAP_ABSENT ? 0 : count;
}

/* False when memory runs out. */
static inline bool map_count_up(hash_map *table, uint64_t key)
{
    return map_put(table, key, map_count_of(table, key) + 1);
}

static inline void map_count_down(hash_map *table, uint64_t key)
{
    if (map_count_of(table, key) > 1)
        map_probe(table, key)->value--;
    else
        map_remove(table, key);
}

#endif
