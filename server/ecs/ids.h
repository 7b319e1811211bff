/* Allocates and frees entity ids. Free indices form a list through their records. */
#ifndef SERVER_ECS_IDS_H
#define SERVER_ECS_IDS_H

#include "server/ecs/world.h"

bool ecs_ids_grow(tw_world *world, uint32_t count);

/* Makes sure that `count` ids can be allocated, or raises an error. */
static inline bool ecs_ids_reserve(tw_world *world, uint32_t count)
{
    const ecs_storage *storage = world->storage;
    return (count <= storage->max_entities - storage->entity_count &&
            count <= storage->records.capacity - storage->records.count) ||
           ecs_ids_grow(world, count);
}

/* Allocates `count` reserved ids, for entities in the rows of a table from `row` on. Returns the
 * exclusive or of their indices. */
static inline uint32_t ecs_ids_allocate(ecs_storage *storage, uint32_t table, uint32_t row,
                                        uint32_t count, tw_entity *ids)
{
    ecs_record *records = storage->records.items;
    uint32_t done = 0;
    uint32_t indices_xor = 0;
    for (; done < count && storage->first_free != ECS_NO_INDEX; done++) {
        uint32_t index = storage->first_free;
        storage->first_free = records[index].row;
        records[index].table = table;
        records[index].row = row + done;
        ids[done] = ecs_id(storage, index);
        indices_xor ^= index;
    }
    uint32_t index = storage->records.count;
    for (; done < count; done++, index++) {
        records[index] = (ecs_record){ 1, table, row + done };
        ids[done] = (tw_entity)1 << 32 | index;
        indices_xor ^= index;
    }
    storage->records.count = index;
    storage->entity_count += count;
    return indices_xor;
}

/* An index whose generation has wrapped to zero is never used again. */
static inline void ecs_ids_push_free(ecs_storage *storage, uint32_t index, uint32_t generation)
{
    storage->records.items[index] = (ecs_record){ generation, ECS_FREE, storage->first_free };
    if (generation)
        storage->first_free = index;
    else
        storage->exhausted_count++;
}

static inline void ecs_ids_release(ecs_storage *storage, uint32_t index)
{
    ecs_ids_push_free(storage, index, storage->records.items[index].generation + 1);
    storage->entity_count--;
}

/* An id for a deferred spawn, or 0 and an error. */
tw_entity ecs_ids_claim(tw_world *world);

/* Creates pending records for the ids that the first `job_count` jobs claimed. */
void ecs_ids_commit_claims(tw_world *world, uint32_t job_count);

/* For an entity without a record: true if this parallel job has just spawned it, else an error. */
bool ecs_check_unrecorded(tw_world *world, const char *action, const char *subject,
                          tw_entity entity) __attribute__((cold));

/* `action` and `subject` complete the error "cannot ...". */
static inline bool ecs_check_entity(tw_world *world, const char *action, const char *subject,
                                    tw_entity entity)
{
    return ecs_alive(world, entity) || ecs_check_unrecorded(world, action, subject, entity);
}

#endif
