#include "server/ecs/change_log.h"

#include "server/ecs/dirty_set.h"

typedef struct component_log {
    const ecs_component *component;
    ecs_dirty_set *written;
} component_log;

struct ecs_change_log {
    const ecs_storage *storage;
    uint32_t count;
    component_log logs[];
};

static ecs_change_log *open_for(tw_world *world, const uint32_t *numbers, uint32_t count,
                                uint32_t tracks)
{
    ecs_storage *storage = world->storage;
    ecs_change_log *changes = calloc(1, sizeof *changes + count * sizeof(component_log));
    if (!changes || !array_push(&storage->change_logs, changes)) {
        free(changes);
        ecs_raise(world, "out of memory");
        return NULL;
    }
    changes->storage = storage;
    for (; changes->count < count; changes->count++) {
        ecs_component *component = &storage->components[numbers[changes->count]];
        ecs_dirty_set *written = ecs_dirty_create(storage, tracks);
        if (!written || !ecs_dirty_subscribe(storage, written, component)) {
            ecs_raise(world, "out of memory");
            return NULL;
        }
        changes->logs[changes->count] = (component_log){ component, written };
    }
    return changes;
}

ecs_change_log *ecs_change_log_open(tw_world *world, const uint32_t *numbers, uint32_t count)
{
    return open_for(world, numbers, count, ECS_WRITE);
}

ecs_change_log *ecs_change_log_open_borrowed(tw_world *world, uint32_t number)
{
    return open_for(world, &number, 1, ECS_BORROW);
}

/* Visits the entity at `index`, together with the written entities that directly follow it in both
 * index and row. Returns how many indices it covered. */
static uint32_t visit_run(const ecs_storage *storage, const component_log *entry, uint32_t index,
                          ecs_change_log_visit *visit, void *context)
{
    const ecs_component *component = entry->component;
    const ecs_record *record = &storage->records.items[index];
    const void *values = ecs_value(storage, index, component);
    if (!values)
        return 1;

    const ecs_table *table = component->set ? component->set : storage->tables.items[record->table];
    uint32_t row = component->set ? index_map_get(&component->set_rows, index) - 1 : record->row;
    uint32_t count = 1;
    while (row + count < table->count && ecs_index(table->entities[row + count]) == index + count &&
           ecs_dirty_has(entry->written, index + count))
        count++;
    visit(context, component->number, table->entities + row, values, count);
    return count;
}

void ecs_change_log_read(ecs_change_log *changes, ecs_change_log_visit *visit, void *context)
{
    for (const component_log *entry = changes->logs; entry < changes->logs + changes->count;
         entry++) {
        uint32_t index = ecs_dirty_next(entry->written, 0);
        if (index == ECS_NO_INDEX)
            continue;
        while (index != ECS_NO_INDEX) {
            index += visit_run(changes->storage, entry, index, visit, context);
            index = ecs_dirty_next(entry->written, index);
        }
        ecs_dirty_clear(entry->written);
    }
}

void ecs_change_log_skip(ecs_change_log *changes)
{
    for (uint32_t i = 0; i < changes->count; i++)
        ecs_dirty_clear(changes->logs[i].written);
}

void ecs_change_log_list_working_set(const ecs_change_log *changes, working_set *lines)
{
    working_set_add(lines, changes, sizeof *changes + changes->count * sizeof(component_log));
    for (uint32_t i = 0; i < changes->count; i++)
        ecs_dirty_list_working_set(changes->logs[i].written, lines);
}
