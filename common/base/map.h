/* A hash map from nonzero 64-bit keys to 32-bit values. A zeroed map is empty. */
#ifndef COMMON_BASE_MAP_H
#define COMMON_BASE_MAP_H

#include <stdbool.h>
#include <stdint.h>

#define MAP_ABSENT UINT32_MAX

typedef struct map_cell {
    uint64_t key;
    uint32_t value;
} map_cell;

typedef struct hash_map {
    map_cell *cells;
    uint32_t count;
    uint32_t capacity; /* zero or a power of two */
} hash_map;

static inline uint32_t map_home(const hash_map *table, uint64_t key)
{
    uint64_t folded = key ^ key >> 29;
    return (uint32_t)((folded * 0x9e3779b97f4a7c15U >> 32) * table->capacity >> 32);
}

/* The cell that holds the key, or the empty one where it would go. */
static inline map_cell *map_probe(const hash_map *table, uint64_t key)
{
    uint32_t at = map_home(table, key);
    while (table->cells[at].key && table->cells[at].key != key)
        at = (at + 1) & (table->capacity - 1);
    return &table->cells[at];
}

static inline uint32_t map_get(const hash_map *table, uint64_t key)
{
    if (!table->count)
        return MAP_ABSENT;
    const map_cell *cell = map_probe(table, key);
    return cell->key ? cell->value : MAP_ABSENT;
}

/* Adds or replaces. False when memory runs out. */
bool map_put(hash_map *table, uint64_t key, uint32_t value);
void map_remove(hash_map *table, uint64_t key);
void map_free(hash_map *table);

#endif
