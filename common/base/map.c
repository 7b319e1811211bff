#include "common/base/map.h"

#include <stdlib.h>

static bool grow(hash_map *table)
{
    hash_map grown = { .count = table->count,
                       .capacity = table->capacity ? table->capacity * 2 : 16 };
    grown.cells = grown.capacity ? calloc(grown.capacity, sizeof *grown.cells) : NULL;
    if (!grown.cells)
        return false;
    for (uint32_t i = 0; i < table->capacity; i++)
        if (table->cells[i].key)
            *map_probe(&grown, table->cells[i].key) = table->cells[i];
    free(table->cells);
    *table = grown;
    return true;
}

bool map_put(hash_map *table, uint64_t key, uint32_t value)
{
    if (table->count >= table->capacity / 8 * 5 && !grow(table))
        return false;
    map_cell *cell = map_probe(table, key);
    table->count += !cell->key;
    *cell = (map_cell){ key, value };
    return true;
}

void map_remove(hash_map *table, uint64_t key)
{
    if (map_get(table, key) == MAP_ABSENT)
        return;

    /* Later cells of the probe sequence shift back into the hole, so no tombstone is needed. */
    uint32_t mask = table->capacity - 1;
    uint32_t hole = (uint32_t)(map_probe(table, key) - table->cells);
    for (uint32_t at = (hole + 1) & mask; table->cells[at].key; at = (at + 1) & mask) {
        uint32_t home = map_home(table, table->cells[at].key);
        if (((at - home) & mask) >= ((at - hole) & mask)) {
            table->cells[hole] = table->cells[at];
            hole = at;
        }
    }
    table->cells[hole].key = 0;
    table->count--;
}

void map_free(hash_map *table)
{
    free(table->cells);
    *table = (hash_map){ 0 };
}
