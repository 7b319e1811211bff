#include "server/ecs/host.h"

#include "server/ecs/component_registry.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"

#include <stdatomic.h>

void ecs_set_host(tw_world *world, void *host)
{
    world->storage->host = host;
}

void ecs_notify_before_children(tw_world *world, const tw_component *component)
{
    world->storage->notified_first = ecs_component_handle(world, ecs_number(world, component));
}

void *ecs_host(const tw_world *world)
{
    return world->storage->host;
}

void ecs_set_error_sink(tw_world *world, void (*sink)(void *context, const char *message),
                        void *context)
{
    world->storage->sink = sink;
    world->storage->sink_context = context;
}

void ecs_set_dt(tw_world *world, double dt)
{
    world->storage->dt = dt;
}

void ecs_set_clock(tw_world *world, uint64_t (*now_ns)(void))
{
    world->storage->now_ns = now_ns;
}

void ecs_set_executor(tw_world *world, const executor *runner)
{
    world->storage->runner = runner;
}

void ecs_attach(tw_world *world, const ecs_attachment *attachment)
{
    assert(!world->storage->attachment.self);
    world->storage->attachment = *attachment;
}

void *ecs_attached(const tw_world *world)
{
    return world->storage->attachment.self;
}

const ecs_component *ecs_require_component(tw_world *world, const char *action,
                                           const tw_component *description)
{
    return ecs_check_component(world, action, description);
}

bool ecs_in_parallel(const tw_world *world)
{
    return world->job != NULL;
}

uint32_t ecs_component_count(const tw_world *world)
{
    return world->storage->component_count;
}

const tw_component *ecs_component_at(const tw_world *world, uint32_t number)
{
    return world->storage->components[number].description;
}

uint32_t ecs_number(const tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_component_of(world->storage, component);
    return known ? known->number : ECS_NO_NUMBER;
}

uint32_t ecs_relation_count(const tw_world *world)
{
    return world->storage->relation_count;
}

const tw_relation *ecs_relation_at(const tw_world *world, uint32_t number)
{
    return world->storage->relations[number].description;
}

uint32_t ecs_entity_count(const tw_world *world)
{
    return world->storage->entity_count;
}

uint32_t ecs_index_bound(const tw_world *world)
{
    return world->storage->records.count;
}

tw_entity ecs_entity_at(const tw_world *world, uint32_t index)
{
    const ecs_storage *storage = world->storage;
    bool alive = index < storage->records.count && storage->records.items[index].table != ECS_FREE;
    return alive ? ecs_id(storage, index) : 0;
}

uint32_t ecs_components_of(const tw_world *world, tw_entity entity, uint32_t *numbers,
                           uint32_t capacity)
{
    const ecs_storage *storage = world->storage;
    const ecs_record *record = ecs_record_of(storage, entity);
    if (!record)
        return 0;
    const ecs_table *table = storage->tables.items[record->table];
    uint32_t count = table->column_count;
    for (uint32_t i = 0; i < count && i < capacity; i++)
        numbers[i] = (uint32_t)table->keys[i];
    for (uint32_t i = 0; i < storage->sparse.count; i++) {
        if (!index_map_get(&storage->sparse.items[i]->set_rows, ecs_index(entity)))
            continue;
        if (count < capacity)
            numbers[count] = storage->sparse.items[i]->number;
        count++;
    }
    return count;
}

static uint32_t hierarchy_link(const tw_world *world, enum ecs_end end, tw_entity entity)
{
    uint32_t link =
        ecs_link_first(&world->storage->relations[ECS_CHILD_OF], end, ecs_index(entity));
    return link && ecs_alive(world, entity) ? link : 0;
}

static tw_entity entity_at_end(const tw_world *world, enum ecs_end end, uint32_t link)
{
    const ecs_storage *storage = world->storage;
    return link ? ecs_id(storage, ecs_link_end(&storage->relations[ECS_CHILD_OF], end, link)) : 0;
}

tw_entity ecs_parent(const tw_world *world, tw_entity child)
{
    return entity_at_end(world, ECS_TARGET, hierarchy_link(world, ECS_SOURCE, child));
}

tw_entity ecs_first_child(const tw_world *world, tw_entity parent)
{
    return entity_at_end(world, ECS_SOURCE, hierarchy_link(world, ECS_TARGET, parent));
}

tw_entity ecs_next_sibling(const tw_world *world, tw_entity child)
{
    const ecs_relation *child_of = &world->storage->relations[ECS_CHILD_OF];
    uint32_t link = hierarchy_link(world, ECS_SOURCE, child);
    return link ? entity_at_end(world, ECS_SOURCE, ecs_link_next(child_of, ECS_TARGET, link)) : 0;
}

tw_entity ecs_id_at(const tw_world *world, uint32_t index)
{
    return ecs_id(world->storage, index);
}

/* Counts each link's direct predecessors in its two lists, for a topological sort. A free link gets
 * a count that never reaches zero. */
static void count_predecessors(const ecs_relation *relation, uint8_t *predecessors)
{
    const ecs_link *links = relation->links.items;
    for (uint32_t link = 1; link < relation->links.count; link++)
        for (enum ecs_end end = ECS_SOURCE; end <= ECS_TARGET; end++)
            if (links[links[link].previous[end]].next[end] == link)
                predecessors[link]++;
    for (uint32_t link = relation->first_free; link; link = links[link].next[0])
        predecessors[link] = UINT8_MAX;
}

bool ecs_list_pairs(const tw_world *world, uint32_t relation_number, ecs_pairs *pairs)
{
    const ecs_relation *relation = &world->storage->relations[relation_number];
    uint32_t bound = relation->links.count;
    uint8_t *predecessors = calloc(bound + 1, sizeof *predecessors);
    uint32_t *ready = malloc((bound + 1) * sizeof *ready);
    bool allocated = predecessors && ready && array_reserve(pairs, (size_t)pairs->count + bound);
    if (allocated)
        count_predecessors(relation, predecessors);

    uint32_t ready_count = 0;
    for (uint32_t link = 1; allocated && link < bound; link++)
        if (!predecessors[link])
            ready[ready_count++] = link;
    for (uint32_t i = 0; i < ready_count; i++) {
        const ecs_link *link = &relation->links.items[ready[i]];
        pairs->items[pairs->count++] = (ecs_pair){ link->ends[ECS_SOURCE], link->ends[ECS_TARGET] };
        for (enum ecs_end end = ECS_SOURCE; end <= ECS_TARGET; end++)
            if (link->next[end] && --predecessors[link->next[end]] == 0)
                ready[ready_count++] = link->next[end];
    }
    free(predecessors);
    free(ready);
    return allocated;
}

uint64_t ecs_random_state(const tw_world *world)
{
    return world->random;
}

void ecs_restore_progress(tw_world *world, uint64_t tick, uint64_t random_state)
{
    world->storage->tick = tick;
    world->random = random_state;
}

void ecs_set_retained(tw_world *world, void *retained, void (*destroy)(void *retained))
{
    assert(!world->storage->retained);
    world->storage->retained = retained;
    world->storage->destroy_retained = destroy;
}

void *ecs_retained(const tw_world *world)
{
    return world->storage->retained;
}

bool ecs_report_table(const tw_world *world, uint32_t *cursor, ecs_table_report *report)
{
    const ecs_storage *storage = world->storage;
    while (ECS_BARE + *cursor < storage->tables.count) {
        const ecs_table *table = storage->tables.items[ECS_BARE + (*cursor)++];
        if (!table)
            continue;
        *report = (ecs_table_report){
            .columns = table->columns,
            .column_count = table->column_count,
            .pair_count = table->key_count - table->column_count,
            .entities = table->count,
            .bytes = ecs_table_bytes(table, table->capacity),
        };
        return true;
    }
    return false;
}

static int worst_period(const ecs_storage *storage)
{
    return storage->worst_steps[1].systems_ns > storage->worst_steps[0].systems_ns;
}

uint64_t ecs_worst_step(const tw_world *world)
{
    return world->storage->worst_steps[worst_period(world->storage)].tick;
}

bool ecs_report_system(const tw_world *world, uint32_t *cursor, ecs_system_report *report)
{
    if (*cursor >= world->storage->systems.count)
        return false;
    const ecs_system *system = world->storage->systems.items[(*cursor)++];
    *report = (ecs_system_report){ system->name, system->runs, system->last_ns, system->total_ns,
                                   system->worst_step_ns[worst_period(world->storage)] };
    return true;
}

const char *ecs_running_system(const tw_world *world, uint32_t job)
{
    const ecs_storage *storage = world->storage;
    const ecs_system *system = job < ECS_MAX_JOBS ? storage->running_jobs[job] : storage->running;
    for (uint32_t i = 0; !system && job == ECS_ANY_JOB && i < ECS_MAX_JOBS; i++)
        system = storage->running_jobs[i];
    return system ? system->name : NULL;
}

const char *ecs_running_observer(const tw_world *world)
{
    return world->storage->observed;
}
