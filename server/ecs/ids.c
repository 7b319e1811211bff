#include "server/ecs/ids.h"

#include "server/ecs/host.h"
#include "server/ecs/lane.h"
#include "server/ecs/registry.h"
#include "server/ecs/watcher.h"

static bool refuse_more(tw_world *world)
{
    return ecs_fail(world, "cannot spawn: the world is limited to %u entities",
                    world->store->max_entities);
}

static bool reserve_records(tw_world *world, uint32_t wanted)
{
    ecs_store *store = world->store;
    if (wanted <= store->records.capacity)
        return true;
    uint32_t capacity = store->records.capacity ? store->records.capacity * 2 : 16;
    if (capacity < wanted)
        capacity = wanted;
    return (ecs_watchers_cover(store, capacity) && array_reserve(&store->records, capacity)) ||
           ecs_out_of_memory(world);
}

bool ecs_ids_make_room(tw_world *world, uint32_t count)
{
    const ecs_store *store = world->store;
    if (count > store->max_entities - store->entity_count)
        return refuse_more(world);
    return reserve_records(world, store->entity_count + store->spent_count + count);
}

/* The indices to come are the free chain and then those never used. ECS_NO_INDEX is before all. */
static uint32_t index_after(const ecs_store *store, uint32_t index)
{
    if (index != ECS_NO_INDEX && index >= store->records.count)
        return index + 1;
    uint32_t next = index == ECS_NO_INDEX ? store->first_free : store->records.items[index].row;
    return next == ECS_NO_INDEX ? store->records.count : next;
}

/* Lanes are dealt the coming indices in turn, so they need no lock and timing plays no part. */
static tw_entity claim_in_lane(tw_world *world)
{
    const ecs_store *store = world->store;
    ecs_lane *lane = world->lane;
    uint32_t count = lane->claimed.count;
    uint32_t index = count ? ecs_index(lane->claimed.items[count - 1]) : ECS_NO_INDEX;
    for (uint32_t steps = count ? lane->peers : lane->place + 1; steps > 0; steps--)
        index = index_after(store, index);
    if (index >= TW_MAX_ENTITIES || count >= store->max_entities - store->entity_count)
        return refuse_more(world);

    tw_entity entity =
        index < store->records.count ? ecs_id(store, index) : (tw_entity)1 << 32 | index;
    if (!array_push(&lane->claimed, entity))
        return ecs_out_of_memory(world);
    return entity;
}

tw_entity ecs_ids_claim(tw_world *world)
{
    if (world->lane)
        return claim_in_lane(world);
    tw_entity entity = 0;
    if (ecs_ids_reserve(world, 1))
        ecs_ids_take(world->store, ECS_PENDING, 0, 1, &entity);
    return entity;
}

bool ecs_ids_claimed(const tw_world *world, tw_entity entity)
{
    for (uint32_t i = world->lane ? world->lane->claimed.count : 0; i > 0; i--)
        if (world->lane->claimed.items[i - 1] == entity)
            return true;
    return false;
}

static uint32_t bound_of_claims(const ecs_store *store, uint32_t lane_count)
{
    uint32_t bound = store->records.count;
    for (uint32_t i = 0; i < lane_count; i++) {
        const ecs_lane *lane = store->lanes.items[i];
        uint32_t count = lane->claimed.count;
        if (count && ecs_index(lane->claimed.items[count - 1]) >= bound)
            bound = ecs_index(lane->claimed.items[count - 1]) + 1;
    }
    return bound;
}

static void unchain_pending(ecs_store *store, uint32_t count)
{
    for (uint32_t *link = &store->first_free; count > 0;) {
        ecs_record *record = &store->records.items[*link];
        if (record->table == ECS_PENDING) {
            *link = record->row;
            count--;
        } else {
            link = &record->row;
        }
    }
}

/* No lane could know how many the others would spawn. */
static void release_excess(tw_world *world, uint32_t lane_count)
{
    ecs_store *store = world->store;
    for (uint32_t i = lane_count; i > 0; i--) {
        const ecs_lane *lane = store->lanes.items[i - 1];
        for (uint32_t k = lane->claimed.count; k > 0 && store->entity_count > store->max_entities;)
            ecs_ids_release(store, ecs_index(lane->claimed.items[--k]));
    }
    refuse_more(world);
}

void ecs_ids_settle(tw_world *world, uint32_t lane_count)
{
    ecs_store *store = world->store;
    uint32_t old_bound = store->records.count;
    uint32_t bound = bound_of_claims(store, lane_count);
    if (!reserve_records(world, bound))
        return;
    while (store->records.count < bound)
        store->records.items[store->records.count++] = (ecs_record){ .generation = 1 };

    uint32_t reused = 0;
    for (uint32_t i = 0; i < lane_count; i++) {
        const ecs_lane *lane = store->lanes.items[i];
        for (uint32_t k = 0; k < lane->claimed.count; k++) {
            uint32_t index = ecs_index(lane->claimed.items[k]);
            store->records.items[index].table = ECS_PENDING;
            reused += index < old_bound;
        }
        store->entity_count += lane->claimed.count;
    }
    unchain_pending(store, reused);
    for (uint32_t index = bound; index > old_bound; index--)
        if (store->records.items[index - 1].table == ECS_FREE)
            ecs_ids_chain(store, index - 1, 1);
    if (store->entity_count > store->max_entities)
        release_excess(world, lane_count);
}

bool tw_alive(const tw_world *world, tw_entity entity)
{
    return ecs_alive(world, entity) || ecs_ids_claimed(world, entity);
}

bool ecs_restore_id(tw_world *world, tw_entity id, bool alive)
{
    ecs_store *store = world->store;
    ecs_table *bare = store->tables.items[ECS_BARE];
    uint32_t index = ecs_index(id);
    if (!ecs_check_outside(world, "restore an entity"))
        return false;
    if (index != store->records.count || (alive && !ecs_generation(id)))
        return ecs_fail(world, "cannot restore entity %u (generation %u): index %u is next", index,
                        ecs_generation(id), store->records.count);
    if (index >= TW_MAX_ENTITIES || (alive && store->entity_count == store->max_entities))
        return refuse_more(world);
    if (!reserve_records(world, index + 1))
        return false;
    if (alive && !ecs_table_reserve(store, bare, 1))
        return ecs_out_of_memory(world);

    store->records.count++;
    if (!alive) {
        ecs_ids_chain(store, index, ecs_generation(id));
        return true;
    }
    store->records.items[index] = (ecs_record){ ecs_generation(id), ECS_BARE, bare->count };
    bare->entities[bare->count++] = id;
    store->entity_count++;
    return true;
}
