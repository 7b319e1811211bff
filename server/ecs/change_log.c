#include "server/ecs/change_log.h"

#include "server/ecs/watcher.h"

typedef struct page {
    const ecs_component *component;
    ecs_watcher *written;
} page;

struct ecs_change_log {
    const ecs_store *store;
    uint32_t count;
    page pages[];
};

static ecs_change_log *open_for(tw_world *world, const uint32_t *numbers, uint32_t count,
                                uint32_t hears)
{
    ecs_store *store = world->store;
    ecs_change_log *journal = calloc(1, sizeof *journal + count * sizeof(page));
    if (!journal || !array_push(&store->journals, journal)) {
        free(journal);
        ecs_raise(world, "out of memory");
        return NULL;
    }
    journal->store = store;
    for (; journal->count < count; journal->count++) {
        ecs_component *component = &store->components[numbers[journal->count]];
        ecs_watcher *written = ecs_watcher_create(store, hears);
        if (!written || !ecs_watcher_subscribe(store, written, component)) {
            ecs_raise(world, "out of memory");
            return NULL;
        }
        journal->pages[journal->count] = (page){ component, written };
    }
    return journal;
}

ecs_change_log *ecs_change_log_open(tw_world *world, const uint32_t *numbers, uint32_t count)
{
    return open_for(world, numbers, count, ECS_WRITE);
}

ecs_change_log *ecs_change_log_open_borrowed(tw_world *world, uint32_t number)
{
    return open_for(world, &number, 1, ECS_LOAN);
}

/* Visits the entity at `index` with the written ones that follow it in both index and row. Returns
 * how many indices that dealt with. */
static uint32_t visit_run(const ecs_store *store, const page *from, uint32_t index,
                          ecs_change_log_visit *visit, void *context)
{
    const ecs_component *component = from->component;
    const ecs_record *record = &store->records.items[index];
    const void *values = ecs_value(store, index, component);
    if (!values)
        return 1;

    const ecs_table *table = component->set ? component->set : store->tables.items[record->table];
    uint32_t row = component->set ? index_map_get(&component->set_rows, index) - 1 : record->row;
    uint32_t count = 1;
    while (row + count < table->count && ecs_index(table->entities[row + count]) == index + count &&
           ecs_watcher_has(from->written, index + count))
        count++;
    visit(context, component->number, table->entities + row, values, count);
    return count;
}

void ecs_change_log_read(ecs_change_log *journal, ecs_change_log_visit *visit, void *context)
{
    for (const page *from = journal->pages; from < journal->pages + journal->count; from++) {
        uint32_t index = ecs_watcher_next(from->written, 0);
        if (index == ECS_NO_INDEX)
            continue;
        while (index != ECS_NO_INDEX) {
            index += visit_run(journal->store, from, index, visit, context);
            index = ecs_watcher_next(from->written, index);
        }
        ecs_watcher_clear(from->written);
    }
}

void ecs_change_log_skip(ecs_change_log *journal)
{
    for (uint32_t i = 0; i < journal->count; i++)
        ecs_watcher_clear(journal->pages[i].written);
}
