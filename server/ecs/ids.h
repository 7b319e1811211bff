/* Hands out entity ids and takes them back. Free indices are chained through their records. */
#ifndef SERVER_ECS_IDS_H
#define SERVER_ECS_IDS_H

#include "server/ecs/world.h"

bool ecs_ids_make_room(tw_world *world, uint32_t count);

/* Makes sure that `count` ids can be taken, or raises an error. */
static inline bool ecs_ids_reserve(tw_world *world, uint32_t count)
{
    const ecs_store *store = world->store;
    return (count <= store->max_entities - store->entity_count &&
            count <= store->records.capacity - store->records.count) ||
           ecs_ids_make_room(world, count);
}

/* Takes `count` reserved ids, for entities in the rows of a table from `row` on. Returns the
 * exclusive or of their indices. */
static inline uint32_t ecs_ids_take(ecs_store *store, uint32_t table, uint32_t row, uint32_t count,
                                    tw_entity *ids)
{
    ecs_record *records = store->records.items;
    uint32_t taken = 0;
    uint32_t indices_xor = 0;
    for (; taken < count && store->first_free != ECS_NO_INDEX; taken++) {
        uint32_t index = store->first_free;
        store->first_free = records[index].row;
        records[index].table = table;
        records[index].row = row + taken;
        ids[taken] = ecs_id(store, index);
        indices_xor ^= index;
    }
    uint32_t index = store->records.count;
    for (; taken < count; taken++, index++) {
        records[index] = (ecs_record){ 1, table, row + taken };
        ids[taken] = (tw_entity)1 << 32 | index;
        indices_xor ^= index;
    }
    store->records.count = index;
    store->entity_count += count;
    return indices_xor;
}

/* An index whose generations are spent is never used again. */
static inline void ecs_ids_chain(ecs_store *store, uint32_t index, uint32_t generation)
{
    store->records.items[index] = (ecs_record){ generation, ECS_FREE, store->first_free };
    if (generation)
        store->first_free = index;
    else
        store->spent_count++;
}

static inline void ecs_ids_release(ecs_store *store, uint32_t index)
{
    ecs_ids_chain(store, index, store->records.items[index].generation + 1);
    store->entity_count--;
}

/* An id for a deferred spawn, or 0 and an error. */
tw_entity ecs_ids_claim(tw_world *world);

/* Whether the world is a lane's and has claimed this id. */
bool ecs_ids_claimed(const tw_world *world, tw_entity entity);

/* Records as pending what the first `lane_count` lanes claimed. */
void ecs_ids_settle(tw_world *world, uint32_t lane_count);

#endif
