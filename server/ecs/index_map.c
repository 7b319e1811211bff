#include "server/ecs/index_map.h"

bool index_map_add_page(index_map *map, uint32_t index)
{
    uint32_t page = index / INDEX_MAP_PAGE;
    if (!array_extend(&map->pages, page + 1))
        return false;
    map->pages.items[page] = calloc(INDEX_MAP_PAGE, sizeof(uint32_t));
    return map->pages.items[page] != NULL;
}

void index_map_free(index_map *map)
{
    for (uint32_t i = 0; i < map->pages.count; i++)
        free(map->pages.items[i]);
    array_free(&map->pages);
}
