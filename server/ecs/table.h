/* A table holds the entities that have the same components: a row for each entity, and an array for
 * each component. A sparse set keeps its values in a table of one column. */
#ifndef SERVER_ECS_TABLE_H
#define SERVER_ECS_TABLE_H

#include "common/base/random.h"

#include <tickwire/ecs.h>

#include <assert.h>
#include <string.h>

#define ECS_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ECS_INLINE static inline __attribute__((always_inline))
#define ECS_NOINLINE __attribute__((noinline)) /* keeps a rare case out of its caller's frame */

typedef struct ecs_component ecs_component;
typedef struct ecs_storage ecs_storage;
typedef struct ecs_table ecs_table;

/* A table is identified by its keys. A key is a component's number, or a fragmenting pair. */
typedef uint64_t ecs_key;

typedef struct ecs_column {
    char *values; /* never NULL, even for a tag */
    ecs_component *component;
    uint32_t size;
    uint32_t number;
} ecs_column;

/* A node in the list of tables that have the same pair. These are table ids, and 0 means none. */
typedef struct ecs_pair_node {
    uint32_t previous, next;
} ecs_pair_node;

/* Where an entity goes when it gains a component that it lacks, or loses one that it has. */
typedef struct ecs_edge {
    uint32_t number;
    uint32_t table; /* 0 while unknown */
} ecs_edge;

enum { ECS_EDGES = 8 };

struct ecs_table {
    tw_entity *entities; /* the start of the one block that holds the columns too */
    uint32_t count, capacity;
    uint32_t id; /* 0 for that of a sparse set */
    uint32_t column_count;
    uint32_t sized_count; /* columns with values come first, then the tags */
    uint32_t key_count;
    bool used; /* lost a row since the last sweep */
    bool idle; /* the current sweep will free it */
    uint64_t hash;
    ecs_key *keys;             /* sorted, so pairs follow components */
    ecs_pair_node *pair_nodes; /* one for each pair */
    ecs_table *next_in_bucket;
    ecs_edge edges[ECS_EDGES]; /* a cache, by the component's number */
    ecs_column columns[];
};

static inline ecs_key ecs_pair_key(uint32_t relation, uint32_t target_index)
{
    return (ecs_key)(relation + 1) << 32 | target_index;
}

#define ECS_NO_KEY UINT64_MAX

/* A table's hash is the sum of these, so adding or removing a key updates it in one step. */
static inline uint64_t ecs_key_hash(ecs_key key)
{
    return key == ECS_NO_KEY ? 0 : random_mix(key + 1);
}

static inline void *ecs_cell(const ecs_column *column, uint32_t row)
{
    return column->values + (size_t)row * column->size;
}

/* Copies `width` to 2 * `width` bytes, as a first and a last part that may overlap. */
static inline void ecs_copy_ends(char *to, const char *from, size_t size, size_t width)
{
    uint64_t first, last;
    memcpy(&first, from, width);
    memcpy(&last, from + size - width, width);
    memcpy(to, &first, width);
    memcpy(to + size - width, &last, width);
}

/* As memmove, but the common sizes need no call. */
static inline void ecs_copy(void *to, const void *from, size_t size)
{
    if (size == 8)
        memmove(to, from, 8);
    else if (ECS_LIKELY(size > 8 && size <= 16))
        ecs_copy_ends(to, from, size, 8);
    else if (size >= 4 && size < 8)
        ecs_copy_ends(to, from, size, 4);
    else if (size)
        memmove(to, from, size);
}

/* NULL stands for zeros. */
static inline void ecs_fill(void *to, const void *from, size_t size)
{
    if (from)
        ecs_copy(to, from, size);
    else if (size)
        memset(to, 0, size);
}

/* `keys` are sorted. NULL when memory runs out. */
ecs_table *ecs_table_create(const ecs_storage *storage, const ecs_key *keys, uint32_t key_count);
void ecs_table_destroy(ecs_table *table);

size_t ecs_table_bytes(const ecs_table *table, uint32_t capacity);
bool ecs_table_grow(ecs_storage *storage, ecs_table *table, uint32_t extra) ECS_NOINLINE;

/* Reserves `extra` more rows. A caller's value may point into the old block, so that block stays
 * readable until ecs_table_free_old_blocks. */
static inline bool ecs_table_reserve(ecs_storage *storage, ecs_table *table, uint32_t extra)
{
    return extra <= table->capacity - table->count || ecs_table_grow(storage, table, extra);
}

void ecs_table_free_old_blocks(ecs_storage *storage);

/* Fills the row with the last one, and returns the entity that was last. */
static inline tw_entity ecs_table_remove_row(ecs_table *table, uint32_t row)
{
    assert(row < table->count);
    uint32_t last = --table->count;
    table->used = true;
    if (row == last)
        return table->entities[row];
    const ecs_column *end = table->columns + table->sized_count;
    for (const ecs_column *column = table->columns; column < end; column++)
        ecs_copy(ecs_cell(column, row), ecs_cell(column, last), column->size);
    return table->entities[row] = table->entities[last];
}

#endif
