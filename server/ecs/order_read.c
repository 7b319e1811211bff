/* Puts a restored world into the order that order_write.c wrote. */
#include "server/ecs/component_registry.h"
#include "server/ecs/dirty_set.h"
#include "server/ecs/order.h"
#include "server/ecs/query.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"
#include "server/ecs/table_index.h"

typedef struct order_reader {
    tw_world *world;
    ecs_storage *storage;
    byte_reader *bytes;

    /* By the writer's numbers. NULL where this world has none of that name. */
    ecs_component *components[TW_MAX_COMPONENTS];
    ecs_relation *relations[TW_MAX_RELATIONS + 1];
} order_reader;

static uint32_t get_below(order_reader *self, size_t bound)
{
    self->bytes->failed |= !bound;
    return (uint32_t)bytes_get_number(self->bytes, bound - 1);
}

static void read_names(order_reader *self)
{
    for (uint32_t i = 0, count = get_below(self, COUNT_OF(self->components) + 1); i < count; i++) {
        const char *name = bytes_get_text(self->bytes);
        self->components[i] = ecs_component_named(self->storage, name, strlen(name));
    }
    for (uint32_t i = 0, count = get_below(self, COUNT_OF(self->relations) + 1); i < count; i++) {
        const tw_relation *found = tw_relation_find(self->world, bytes_get_text(self->bytes));
        self->relations[i] = found ? ecs_check_relation(self->world, "restore", found) : NULL;
    }
}

/* Free ids. */

#define UNLISTED (ECS_NO_INDEX - 1)

/* Returns the link that is now the last. */
static uint32_t *append_if_unlisted(ecs_storage *storage, uint32_t *last_link, uint32_t index)
{
    ecs_record *record = index < storage->records.count ? &storage->records.items[index] : NULL;
    if (!record || record->table != ECS_FREE || record->row != UNLISTED)
        return last_link;
    *last_link = index;
    record->row = ECS_NO_INDEX;
    return &record->row;
}

static void read_free_ids(order_reader *self)
{
    ecs_storage *storage = self->storage;
    while (storage->first_free != ECS_NO_INDEX) {
        ecs_record *record = &storage->records.items[storage->first_free];
        storage->first_free = record->row;
        record->row = UNLISTED;
    }
    uint32_t *last_link = &storage->first_free;
    for (uint32_t count = bytes_get_count(self->bytes); count > 0; count--)
        last_link = append_if_unlisted(storage, last_link, get_below(self, TW_MAX_ENTITIES));
    for (uint32_t index = 0; index < storage->records.count; index++)
        last_link = append_if_unlisted(storage, last_link, index);
}

/* Tables and rows. */

static void swap_bytes(void *left, void *right, size_t size)
{
    for (char *a = left, *b = right; size > 0; size--, a++, b++) {
        char kept = *a;
        *a = *b;
        *b = kept;
    }
}

/* Where the row of an entity in this table is noted, or NULL. A set notes one more than the row. */
static uint32_t *place_of(const ecs_storage *storage, const ecs_table *table, uint32_t index)
{
    if (index >= storage->records.count)
        return NULL;
    if (table->id)
        return storage->records.items[index].table == table->id ? &storage->records.items[index].row
                                                                : NULL;
    const index_map *rows = &table->columns->component->set_rows;
    return index_map_get(rows, index) ? index_map_at(rows, index) : NULL;
}

/* Without a table, the rows are only skipped. */
static void read_rows(order_reader *self, ecs_table *table)
{
    uint32_t next = 0;
    for (uint32_t count = bytes_get_count(self->bytes); count > 0; count--) {
        uint32_t index = get_below(self, TW_MAX_ENTITIES);
        uint32_t *place = table ? place_of(self->storage, table, index) : NULL;
        uint32_t row = place ? *place - !table->id : 0;
        if (!place || row < next)
            continue;
        swap_bytes(place, place_of(self->storage, table, ecs_index(table->entities[next])),
                   sizeof *place);
        swap_bytes(&table->entities[row], &table->entities[next], sizeof(tw_entity));
        for (const ecs_column *column = table->columns;
             row != next && column < table->columns + table->sized_count; column++)
            swap_bytes(ecs_cell(column, row), ecs_cell(column, next), column->size);
        next++;
    }
}

/* The same key in this world, or ECS_NO_KEY. */
static ecs_key read_key(order_reader *self)
{
    ecs_key key = bytes_get_number(self->bytes, UINT64_MAX), relation_number = (key >> 32) - 1;
    if (key < COUNT_OF(self->components))
        return self->components[key] && !self->components[key]->set ? self->components[key]->number
                                                                    : ECS_NO_KEY;
    const ecs_relation *relation =
        relation_number < COUNT_OF(self->relations) ? self->relations[relation_number] : NULL;
    return relation && relation->fragmenting && (uint32_t)key < self->storage->records.count
               ? ecs_pair_key(relation->number, (uint32_t)key)
               : ECS_NO_KEY;
}

static bool has_key(const ecs_table *table, ecs_key key)
{
    for (uint32_t i = 0; i < table->key_count; i++)
        if (table->keys[i] == key)
            return true;
    return false;
}

/* NULL when memory runs out. */
static ecs_table *read_table(order_reader *self)
{
    ecs_table *table = self->storage->tables.items[ECS_BARE];
    for (uint32_t count = get_below(self, TW_MAX_COMPONENTS + TW_MAX_FRAGMENTING + 1);
         table && count > 0; count--) {
        ecs_key key = read_key(self);
        if (key != ECS_NO_KEY && !has_key(table, key))
            table = ecs_tables_variant(self->storage, table, ECS_NO_KEY, key);
    }
    if (table) {
        table->used = get_below(self, 2);
        read_rows(self, table);
    }
    return table;
}

static bool read_tables(order_reader *self)
{
    ecs_table_list listed = { 0 };
    bool has_memory = true;
    for (uint32_t count = bytes_get_count(self->bytes); has_memory && count > 0; count--) {
        ecs_table *table = read_table(self);
        has_memory = table && array_push(&listed, table);
    }
    has_memory = has_memory && ecs_tables_reorder(self->storage, &listed);
    array_free(&listed);

    for (uint32_t count = bytes_get_count(self->bytes); has_memory && count > 0; count--) {
        const ecs_component *component = self->components[get_below(self, TW_MAX_COMPONENTS)];
        read_rows(self, component ? component->set : NULL);
    }
    return has_memory;
}

/* Changes. */

/* Without a set, they are only skipped. */
static void read_changes(order_reader *self, ecs_dirty_set *changes)
{
    if (changes)
        ecs_dirty_clear(changes);
    for (uint32_t number; (number = get_below(self, TW_MAX_ENTITIES + 1));)
        if (changes && number <= self->storage->records.count)
            ecs_dirty_add(changes, number - 1);
}

static void read_systems(order_reader *self)
{
    for (const char *name; *(name = bytes_get_text(self->bytes));) {
        ecs_dirty_set *changes = NULL;
        for (uint32_t i = 0; i < self->storage->systems.count; i++)
            if (strcmp(self->storage->systems.items[i]->name, name) == 0)
                changes = self->storage->systems.items[i]->query->changes;
        read_changes(self, changes);
    }
}

/* False if this world lacks its subject. */
static bool read_term(order_reader *self, tw_term *term)
{
    term->kind = get_below(self, TW_TERM_NO_PAIR + 1);
    if (term->kind == TW_TERM_PAIR || term->kind == TW_TERM_NO_PAIR) {
        const ecs_relation *relation = self->relations[get_below(self, COUNT_OF(self->relations))];
        term->subject = relation ? relation->description : NULL;
    } else {
        const ecs_component *component = self->components[get_below(self, TW_MAX_COMPONENTS)];
        term->subject = component ? component->description : NULL;
    }
    return term->kind && term->subject;
}

static bool read_queries(order_reader *self)
{
    for (uint32_t count; (count = get_below(self, TW_MAX_TERMS + 1));) {
        tw_term terms[TW_MAX_TERMS + 1] = { 0 };
        bool is_known = true;
        for (uint32_t i = 0; i < count; i++)
            is_known &= read_term(self, &terms[i]);
        uint32_t run_key = get_below(self, ECS_RUN_KEYS);
        const ecs_query *query = is_known ? ecs_query_expect(self->world, terms, run_key) : NULL;
        if (is_known && !query)
            return false;
        read_changes(self, query ? query->changes : NULL);
    }
    return true;
}

bool ecs_order_read(tw_world *world, byte_reader *reader)
{
    order_reader self = { world, world->storage, .bytes = reader };
    read_names(&self);
    read_free_ids(&self);
    if (!read_tables(&self))
        return false;
    read_systems(&self);
    return read_queries(&self);
}

/* Starting again. */

bool ecs_clear(tw_world *world)
{
    ecs_storage *storage = world->storage;
    for (uint32_t index = 0; index < storage->records.count; index++)
        if (storage->records.items[index].table != ECS_FREE &&
            !tw_despawn(world, ecs_id(storage, index)))
            return false;
    assert(!storage->entity_count);
    storage->records.count = storage->exhausted_count = 0;
    storage->first_free = ECS_NO_INDEX;
    if (storage->retained)
        storage->destroy_retained(storage->retained);
    storage->retained = NULL;
    return true;
}
