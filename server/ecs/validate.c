/* Checks the invariants of a whole world. Only tests call these, so the asserts are always on. */
#undef NDEBUG
#include "server/ecs/host.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"
#include "server/ecs/table_index.h"

enum { SMALL_WORLD = 512, LARGE_WORLD_TICKS = 64 };

/* A live record and its row point to each other. Every other index is free or has no generations
 * left. */
static void validate_records(const ecs_storage *storage)
{
    uint32_t alive = 0;
    for (uint32_t index = 0; index < storage->records.count; index++) {
        const ecs_record *record = &storage->records.items[index];
        if (record->table == ECS_FREE)
            continue;
        assert(record->generation && record->table >= ECS_BARE &&
               record->table < storage->tables.count);
        const ecs_table *table = storage->tables.items[record->table];
        assert(table && record->row < table->count);
        assert(table->entities[record->row] == ecs_id(storage, index));
        alive++;
    }
    assert(alive == storage->entity_count && alive <= storage->max_entities);

    uint32_t accounted = alive + storage->exhausted_count;
    for (uint32_t index = storage->first_free; index != ECS_NO_INDEX;
         index = storage->records.items[index].row) {
        assert(index < storage->records.count && accounted < storage->records.count);
        assert(storage->records.items[index].table == ECS_FREE &&
               storage->records.items[index].generation);
        accounted++;
    }
    assert(accounted == storage->records.count);
}

/* A table has sorted keys, can be found by their hash, and its components know its columns. */
static void validate_table(const ecs_storage *storage, const ecs_table *table)
{
    assert(table->count <= table->capacity);
    uint64_t hash = 0;
    for (uint32_t i = 0; i < table->key_count; i++) {
        assert(i == 0 || table->keys[i - 1] < table->keys[i]);
        hash += ecs_key_hash(table->keys[i]);
    }
    assert(hash == table->hash);
    const ecs_table *found = storage->buckets.items[hash & (storage->buckets.count - 1)];
    while (found && found != table)
        found = found->next_in_bucket;
    assert(found);

    for (uint32_t i = 0; i < table->column_count; i++) {
        const ecs_column *column = &table->columns[i];
        assert(!column->component->set && (column->size > 0) == (i < table->sized_count));
        assert(ecs_values_in(column->component, table->id) == column->values);
    }
    for (uint32_t i = table->column_count; table->count && i < table->key_count; i++) {
        const ecs_relation *relation = &storage->relations[(table->keys[i] >> 32) - 1];
        for (uint32_t row = 0; row < table->count; row++)
            assert(
                ecs_link_find(relation, ecs_index(table->entities[row]), (uint32_t)table->keys[i]));
    }
}

static void validate_tables(const ecs_storage *storage)
{
    uint32_t rows = 0;
    for (uint32_t id = 0; id < storage->tables.count; id++) {
        const ecs_table *table = storage->tables.items[id];
        if (!table)
            continue;
        assert(table->id == id && (id >= ECS_BARE || !table->capacity));
        if (id >= ECS_BARE)
            validate_table(storage, table);
        rows += table->count;
    }
    assert(rows == storage->entity_count);
}

/* The count of holders is right, and a sparse set's rows and map point to each other. */
static void validate_component(const ecs_storage *storage, const ecs_component *component)
{
    uint32_t holders = 0;
    for (uint32_t id = 0; id < component->by_table.count; id++)
        holders += component->by_table.items[id] ? storage->tables.items[id]->count : 0;
    for (uint32_t row = 0; component->set && row < component->set->count; row++, holders++) {
        tw_entity entity = component->set->entities[row];
        assert(ecs_record_of(storage, entity));
        assert(index_map_get(&component->set_rows, ecs_index(entity)) == row + 1);
    }
    assert(holders == component->holders);
    assert(holders != 1 || ecs_value(storage, component->holders_xor, component));
}

/* Each entity's list at this end is doubly linked, and a dead entity has none. Returns how many
 * links the lists hold. */
static uint32_t validate_links(const ecs_storage *storage, const ecs_relation *relation,
                               enum ecs_end end)
{
    const ecs_link *links = relation->links.items;
    uint32_t count = 0;
    for (uint32_t index = 0; links && index < storage->records.count; index++) {
        uint32_t first = ecs_link_first(relation, end, index);
        for (uint32_t link = first; link; link = links[link].next[end], count++) {
            uint32_t next = links[link].next[end];
            assert(count < relation->links.count &&
                   storage->records.items[index].table != ECS_FREE);
            assert(links[link].ends[end] == index &&
                   links[next ? next : first].previous[end] == link);
            assert(!next || end == ECS_TARGET || !relation->exclusive);
        }
    }
    return count;
}

void ecs_validate(const tw_world *world)
{
    const ecs_storage *storage = world->storage;
    assert(!world->job && !world->depth && !world->commands.count);
    validate_records(storage);
    validate_tables(storage);
    for (uint32_t i = 0; i < storage->component_count; i++)
        validate_component(storage, &storage->components[i]);
    uint32_t pairs = 0;
    for (uint32_t i = 0; i < storage->relation_count; i++) {
        uint32_t count = validate_links(storage, &storage->relations[i], ECS_SOURCE);
        assert(count == validate_links(storage, &storage->relations[i], ECS_TARGET));
        pairs += count;
    }
    assert(pairs == storage->pair_count);
}

/* A large world is checked only on some ticks, so that its tests stay fast. */
void ecs_validate_step(const tw_world *world)
{
    if (world->storage->records.count <= SMALL_WORLD ||
        world->storage->tick % LARGE_WORLD_TICKS == 1)
        ecs_validate(world);
}
