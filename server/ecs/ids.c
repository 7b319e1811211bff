#include "server/ecs/ids.h"

#include "server/ecs/dirty_set.h"
#include "server/ecs/host.h"
#include "server/ecs/system.h"

static bool fail_entity_limit(tw_world *world)
{
    return ecs_fail(world, "cannot spawn: the world is limited to %u entities",
                    world->storage->max_entities);
}

static bool reserve_records(tw_world *world, uint32_t wanted)
{
    ecs_storage *storage = world->storage;
    if (wanted <= storage->records.capacity)
        return true;
    uint32_t capacity = storage->records.capacity ? storage->records.capacity * 2 : 16;
    if (capacity < wanted)
        capacity = wanted;
    return (ecs_dirty_sets_cover(storage, capacity) &&
            array_reserve(&storage->records, capacity)) ||
           ecs_out_of_memory(world);
}

bool ecs_ids_grow(tw_world *world, uint32_t count)
{
    const ecs_storage *storage = world->storage;
    if (count > storage->max_entities - storage->entity_count)
        return fail_entity_limit(world);
    return reserve_records(world, storage->entity_count + storage->exhausted_count + count);
}

/* Indices come from the free list, then from those never used. ECS_NO_INDEX gives the first. */
static uint32_t index_after(const ecs_storage *storage, uint32_t index)
{
    if (index != ECS_NO_INDEX && index >= storage->records.count)
        return index + 1;
    uint32_t next = index == ECS_NO_INDEX ? storage->first_free : storage->records.items[index].row;
    return next == ECS_NO_INDEX ? storage->records.count : next;
}

/* Jobs claim the next indices round-robin, so they need no lock and timing has no effect. */
static tw_entity claim_in_job(tw_world *world)
{
    const ecs_storage *storage = world->storage;
    ecs_parallel_job *job = world->job;
    uint32_t count = job->claimed.count;
    uint32_t index = count ? ecs_index(job->claimed.items[count - 1]) : ECS_NO_INDEX;
    for (uint32_t steps = count ? job->job_count : job->place + 1; steps > 0; steps--)
        index = index_after(storage, index);
    if (index >= TW_MAX_ENTITIES || count >= storage->max_entities - storage->entity_count)
        return fail_entity_limit(world);

    tw_entity entity =
        index < storage->records.count ? ecs_id(storage, index) : (tw_entity)1 << 32 | index;
    if (!array_push(&job->claimed, entity))
        return ecs_out_of_memory(world);
    return entity;
}

tw_entity ecs_ids_claim(tw_world *world)
{
    if (world->job)
        return claim_in_job(world);
    tw_entity entity = 0;
    if (ecs_ids_reserve(world, 1))
        ecs_ids_allocate(world->storage, ECS_PENDING, 0, 1, &entity);
    return entity;
}

static bool is_claimed(const tw_world *world, tw_entity entity)
{
    for (uint32_t i = world->job ? world->job->claimed.count : 0; i > 0; i--)
        if (world->job->claimed.items[i - 1] == entity)
            return true;
    return false;
}

static uint32_t bound_of_claims(const ecs_storage *storage, uint32_t job_count)
{
    uint32_t bound = storage->records.count;
    for (uint32_t i = 0; i < job_count; i++) {
        const ecs_parallel_job *job = storage->jobs.items[i];
        uint32_t count = job->claimed.count;
        if (count && ecs_index(job->claimed.items[count - 1]) >= bound)
            bound = ecs_index(job->claimed.items[count - 1]) + 1;
    }
    return bound;
}

static void unlink_pending(ecs_storage *storage, uint32_t count)
{
    for (uint32_t *link = &storage->first_free; count > 0;) {
        ecs_record *record = &storage->records.items[*link];
        if (record->table == ECS_PENDING) {
            *link = record->row;
            count--;
        } else {
            link = &record->row;
        }
    }
}

/* The jobs together may pass the entity limit, since none knows how many the others spawn. */
static void release_excess(tw_world *world, uint32_t job_count)
{
    ecs_storage *storage = world->storage;
    for (uint32_t i = job_count; i > 0; i--) {
        const ecs_parallel_job *job = storage->jobs.items[i - 1];
        for (uint32_t k = job->claimed.count;
             k > 0 && storage->entity_count > storage->max_entities;)
            ecs_ids_release(storage, ecs_index(job->claimed.items[--k]));
    }
    fail_entity_limit(world);
}

void ecs_ids_commit_claims(tw_world *world, uint32_t job_count)
{
    ecs_storage *storage = world->storage;
    uint32_t old_bound = storage->records.count;
    uint32_t bound = bound_of_claims(storage, job_count);
    if (!reserve_records(world, bound))
        return;
    while (storage->records.count < bound)
        storage->records.items[storage->records.count++] = (ecs_record){ .generation = 1 };

    uint32_t reused = 0;
    for (uint32_t i = 0; i < job_count; i++) {
        const ecs_parallel_job *job = storage->jobs.items[i];
        for (uint32_t k = 0; k < job->claimed.count; k++) {
            uint32_t index = ecs_index(job->claimed.items[k]);
            storage->records.items[index].table = ECS_PENDING;
            reused += index < old_bound;
        }
        storage->entity_count += job->claimed.count;
    }
    unlink_pending(storage, reused);
    for (uint32_t index = bound; index > old_bound; index--)
        if (storage->records.items[index - 1].table == ECS_FREE)
            ecs_ids_push_free(storage, index - 1, 1);
    if (storage->entity_count > storage->max_entities)
        release_excess(world, job_count);
}

bool tw_alive(const tw_world *world, tw_entity entity)
{
    return ecs_alive(world, entity) || is_claimed(world, entity);
}

bool ecs_restore_id(tw_world *world, tw_entity id, bool alive)
{
    ecs_storage *storage = world->storage;
    ecs_table *bare = storage->tables.items[ECS_BARE];
    uint32_t index = ecs_index(id);
    if (!ecs_check_outside(world, "restore an entity"))
        return false;
    if (index != storage->records.count || (alive && !ecs_generation(id)))
        return ecs_fail(world, "cannot restore entity %u (generation %u): index %u is next", index,
                        ecs_generation(id), storage->records.count);
    if (index >= TW_MAX_ENTITIES || (alive && storage->entity_count == storage->max_entities))
        return fail_entity_limit(world);
    if (!reserve_records(world, index + 1))
        return false;
    if (alive && !ecs_table_reserve(storage, bare, 1))
        return ecs_out_of_memory(world);

    storage->records.count++;
    if (!alive) {
        ecs_ids_push_free(storage, index, ecs_generation(id));
        return true;
    }
    storage->records.items[index] = (ecs_record){ ecs_generation(id), ECS_BARE, bare->count };
    bare->entities[bare->count++] = id;
    storage->entity_count++;
    return true;
}

bool ecs_check_unrecorded(tw_world *world, const char *action, const char *subject,
                          tw_entity entity)
{
    if (is_claimed(world, entity))
        return true;
    if (!entity)
        return ecs_fail(world, "cannot %s %s: the entity is null", action, subject);
    return ecs_fail(world, "cannot %s %s: entity %u (generation %u) is dead", action, subject,
                    ecs_index(entity), ecs_generation(entity));
}
