/* Maps entity indices to numbers, a page at a time, so that unused ranges cost next to nothing. */
#ifndef SERVER_ECS_INDEX_MAP_H
#define SERVER_ECS_INDEX_MAP_H

#include "common/base/array.h"

enum { INDEX_MAP_PAGE = 512 };

/* Zero is an empty map, in which every index maps to zero. */
typedef struct index_map {
    ARRAY(uint32_t *) pages;
} index_map;

static inline bool index_map_covers(const index_map *map, uint32_t index)
{
    return index / INDEX_MAP_PAGE < map->pages.count && map->pages.items[index / INDEX_MAP_PAGE];
}

/* The index must have been reserved. */
static inline uint32_t *index_map_at(const index_map *map, uint32_t index)
{
    return &map->pages.items[index / INDEX_MAP_PAGE][index % INDEX_MAP_PAGE];
}

static inline uint32_t index_map_get(const index_map *map, uint32_t index)
{
    return index_map_covers(map, index) ? *index_map_at(map, index) : 0;
}

bool index_map_add_page(index_map *map, uint32_t index) __attribute__((cold));

static inline bool index_map_reserve(index_map *map, uint32_t index)
{
    return index_map_covers(map, index) || index_map_add_page(map, index);
}

void index_map_free(index_map *map);

#endif
