#include "server/ecs/host.h"

#include "server/ecs/registry.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"

#include <stdatomic.h>

void ecs_set_host(tw_world *world, void *host)
{
    world->store->host = host;
}

void *ecs_host(const tw_world *world)
{
    return world->store->host;
}

void ecs_set_error_sink(tw_world *world, void (*sink)(void *context, const char *message),
                        void *context)
{
    world->store->sink = sink;
    world->store->sink_context = context;
}

void ecs_set_dt(tw_world *world, double dt)
{
    world->store->dt = dt;
}

void ecs_set_clock(tw_world *world, uint64_t (*now_ns)(void))
{
    world->store->now_ns = now_ns;
}

void ecs_set_executor(tw_world *world, const executor *runner)
{
    world->store->runner = runner;
}

bool ecs_in_parallel(const tw_world *world)
{
    return world->lane != NULL;
}

uint32_t ecs_component_count(const tw_world *world)
{
    return world->store->component_count;
}

const tw_component *ecs_component_at(const tw_world *world, uint32_t number)
{
    return world->store->components[number].description;
}

uint32_t ecs_number(const tw_world *world, const tw_component *component)
{
    const ecs_component *known = ecs_component_of(world->store, component);
    return known ? known->number : ECS_NO_NUMBER;
}

uint32_t ecs_relation_count(const tw_world *world)
{
    return world->store->relation_count;
}

const tw_relation *ecs_relation_at(const tw_world *world, uint32_t number)
{
    return world->store->relations[number].description;
}

uint32_t ecs_entity_count(const tw_world *world)
{
    return world->store->entity_count;
}

uint32_t ecs_index_bound(const tw_world *world)
{
    return world->store->records.count;
}

tw_entity ecs_entity_at(const tw_world *world, uint32_t index)
{
    const ecs_store *store = world->store;
    bool alive = index < store->records.count && store->records.items[index].table != ECS_FREE;
    return alive ? ecs_id(store, index) : 0;
}

uint32_t ecs_components_of(const tw_world *world, tw_entity entity, uint32_t *numbers,
                           uint32_t capacity)
{
    const ecs_store *store = world->store;
    const ecs_record *record = ecs_record_of(store, entity);
    if (!record)
        return 0;
    const ecs_table *table = store->tables.items[record->table];
    uint32_t count = table->column_count;
    for (uint32_t i = 0; i < count && i < capacity; i++)
        numbers[i] = (uint32_t)table->keys[i];
    for (uint32_t i = 0; i < store->sparse.count; i++) {
        if (!index_map_get(&store->sparse.items[i]->set_rows, ecs_index(entity)))
            continue;
        if (count < capacity)
            numbers[count] = store->sparse.items[i]->number;
        count++;
    }
    return count;
}

static uint32_t family_link(const tw_world *world, enum ecs_end end, tw_entity entity)
{
    uint32_t link = ecs_link_first(&world->store->relations[ECS_CHILD_OF], end, ecs_index(entity));
    return link && ecs_alive(world, entity) ? link : 0;
}

static tw_entity relative(const tw_world *world, enum ecs_end end, uint32_t link)
{
    const ecs_store *store = world->store;
    return link ? ecs_id(store, ecs_link_end(&store->relations[ECS_CHILD_OF], end, link)) : 0;
}

tw_entity ecs_parent(const tw_world *world, tw_entity child)
{
    return relative(world, ECS_TARGET, family_link(world, ECS_SOURCE, child));
}

tw_entity ecs_first_child(const tw_world *world, tw_entity parent)
{
    return relative(world, ECS_SOURCE, family_link(world, ECS_TARGET, parent));
}

tw_entity ecs_next_sibling(const tw_world *world, tw_entity child)
{
    const ecs_relation *child_of = &world->store->relations[ECS_CHILD_OF];
    uint32_t link = family_link(world, ECS_SOURCE, child);
    return link ? relative(world, ECS_SOURCE, ecs_link_next(child_of, ECS_TARGET, link)) : 0;
}

tw_entity ecs_id_at(const tw_world *world, uint32_t index)
{
    return ecs_id(world->store, index);
}

/* Counts for each link the links that come just before it, in its two lists. A free link waits for
 * ever. */
static void count_elders(const ecs_relation *relation, uint8_t *elders)
{
    const ecs_link *links = relation->links.items;
    for (uint32_t link = 1; link < relation->links.count; link++)
        for (enum ecs_end end = ECS_SOURCE; end <= ECS_TARGET; end++)
            if (links[links[link].previous[end]].next[end] == link)
                elders[link]++;
    for (uint32_t link = relation->first_free; link; link = links[link].next[0])
        elders[link] = UINT8_MAX;
}

bool ecs_list_pairs(const tw_world *world, uint32_t relation_number, ecs_pairs *pairs)
{
    const ecs_relation *relation = &world->store->relations[relation_number];
    uint32_t bound = relation->links.count;
    uint8_t *elders = calloc(bound + 1, sizeof *elders);
    uint32_t *ready = malloc((bound + 1) * sizeof *ready);
    bool has_room = elders && ready && array_reserve(pairs, (size_t)pairs->count + bound);
    if (has_room)
        count_elders(relation, elders);

    uint32_t ready_count = 0;
    for (uint32_t link = 1; has_room && link < bound; link++)
        if (!elders[link])
            ready[ready_count++] = link;
    for (uint32_t i = 0; i < ready_count; i++) {
        const ecs_link *link = &relation->links.items[ready[i]];
        pairs->items[pairs->count++] = (ecs_pair){ link->ends[ECS_SOURCE], link->ends[ECS_TARGET] };
        for (enum ecs_end end = ECS_SOURCE; end <= ECS_TARGET; end++)
            if (link->next[end] && --elders[link->next[end]] == 0)
                ready[ready_count++] = link->next[end];
    }
    free(elders);
    free(ready);
    return has_room;
}

uint64_t ecs_random_state(const tw_world *world)
{
    return world->random;
}

void ecs_restore_progress(tw_world *world, uint64_t tick, uint64_t random_state)
{
    world->store->tick = tick;
    world->random = random_state;
}

bool ecs_report_table(const tw_world *world, uint32_t *cursor, ecs_table_report *report)
{
    const ecs_store *store = world->store;
    while (ECS_BARE + *cursor < store->tables.count) {
        const ecs_table *table = store->tables.items[ECS_BARE + (*cursor)++];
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

bool ecs_report_system(const tw_world *world, uint32_t *cursor, ecs_system_report *report)
{
    if (*cursor >= world->store->systems.count)
        return false;
    const ecs_system *system = world->store->systems.items[(*cursor)++];
    *report = (ecs_system_report){ system->name, system->runs, system->last_ns, system->total_ns };
    return true;
}

const char *ecs_running_system(const tw_world *world)
{
    const ecs_system *system = atomic_load_explicit(&world->store->running, memory_order_acquire);
    return system ? system->name : NULL;
}
