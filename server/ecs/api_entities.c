/* The public functions that spawn and despawn. */
#include "server/ecs/entity.h"
#include "server/ecs/sync.h"

typedef struct part_list {
    uint32_t count;
    ecs_part parts[TW_MAX_PARTS];
} part_list;

static inline bool resolve(tw_world *world, const tw_part *parts, part_list *resolved)
{
    uint32_t count = 0;
    for (; parts && parts[count].component; count++) {
        if (count == TW_MAX_PARTS)
            return ecs_fail(world, "cannot spawn with more than %d components", TW_MAX_PARTS);
        ecs_component *component = ecs_check_component(world, "spawn with", parts[count].component);
        if (!component)
            return false;
        for (uint32_t i = 0; i < count; i++)
            if (resolved->parts[i].component == component)
                return ecs_fail(world, "cannot spawn with %s twice", component->description->name);
        resolved->parts[count] = (ecs_part){ component, parts[count].value };
    }
    resolved->count = count;
    return true;
}

static void cache_spawn(ecs_storage *storage, const ecs_table *table, const part_list *given)
{
    if (given->count > ECS_CACHED_PARTS || given->count != table->column_count)
        return;
    storage->spawn_cache.table = table->id;
    storage->spawn_cache.count = given->count;
    for (uint32_t i = 0; i < given->count; i++)
        storage->spawn_cache.parts[i] = given->parts[i].component;
}

/* A slice at a time, so that the ids are still in the cache when they are copied. */
static inline uint32_t allocate_ids(ecs_storage *storage, const ecs_table *table, uint32_t count,
                                    tw_entity *spawned)
{
    uint32_t indices_xor = 0;
    for (uint32_t done = 0; done < count; done += TW_MAX_CHUNK) {
        uint32_t row = table->count + done;
        uint32_t slice = count - done < TW_MAX_CHUNK ? count - done : TW_MAX_CHUNK;
        indices_xor ^= ecs_ids_allocate(storage, table->id, row, slice, table->entities + row);
        if (spawned)
            memcpy(spawned + done, table->entities + row, slice * sizeof *spawned);
    }
    return indices_xor;
}

/* Inlined, so that the compiler drops the loops for a single spawn. */
ECS_INLINE bool spawn_now(tw_world *world, const part_list *given, uint32_t count,
                          tw_entity *spawned)
{
    if (!ecs_ids_reserve(world, count))
        return false;
    ecs_table *table = ecs_reserve_rows(world, given->parts, given->count, count);
    if (!table)
        return false;
    cache_spawn(world->storage, table, given);

    uint32_t indices_xor = allocate_ids(world->storage, table, count, spawned);
    ecs_defer_begin(world);
    bool done = ecs_spawn_rows(world, table, given->parts, given->count, count, indices_xor);
    ecs_defer_end(world);
    return done;
}

static inline bool matches_cache(const ecs_spawn_cache *spawn_cache, const tw_part *parts)
{
    for (uint32_t i = 0; i < spawn_cache->count; i++)
        if (parts[i].component != spawn_cache->parts[i]->description)
            return false;
    return !parts[spawn_cache->count].component;
}

static ECS_NOINLINE void notify_cached(tw_world *world, const tw_part *parts, tw_entity entity)
{
    ecs_component *const *known = world->storage->spawn_cache.parts;
    ecs_defer_begin(world);
    for (uint32_t i = 0; parts[i].component; i++)
        if (known[i]->observers.count)
            ecs_notify_part(world, &(ecs_part){ known[i], parts[i].value }, &entity, 1);
    ecs_defer_end(world);
}

/* The parts match the spawn cache, its table has a free row, and an id is reserved. */
static inline tw_entity spawn_cached(tw_world *world, ecs_table *table, const tw_part *parts)
{
    ecs_component *const *known = world->storage->spawn_cache.parts;
    uint32_t id = table->id;
    uint32_t row = table->count++;
    tw_entity entity;
    ecs_ids_allocate(world->storage, id, row, 1, &entity);
    table->entities[row] = entity;

    uint32_t observers = 0;
    for (const tw_part *part = parts; part->component; part++, known++) {
        ecs_component *component = *known;
        observers |= component->observers.count;
        ecs_holder_add(component, ecs_index(entity));
        ecs_mark(component, ecs_index(entity), ECS_WRITE);
        ecs_fill(ecs_value_in(component, id, row), part->value, component->size);
    }
    if (observers)
        notify_cached(world, parts, entity);
    return entity;
}

static ECS_NOINLINE tw_entity spawn_uncached(tw_world *world, const tw_part *parts)
{
    part_list given;
    if (!resolve(world, parts, &given))
        return 0;
    if (world->depth)
        return ecs_defer_spawn(world, given.parts, given.count);
    tw_entity entity = 0;
    spawn_now(world, &given, 1, &entity);
    return entity;
}

tw_entity tw_entity_spawn(tw_world *world, const tw_part *parts)
{
    const ecs_storage *storage = world->storage;
    /* With nothing cached this is table 0, which is always full. */
    ecs_table *table = storage->tables.items[storage->spawn_cache.table];
    if (world->depth || !parts || table->count == table->capacity ||
        !matches_cache(&storage->spawn_cache, parts))
        return spawn_uncached(world, parts);
    return ecs_ids_reserve(world, 1) ? spawn_cached(world, table, parts) : 0;
}

static bool spawn_deferred(tw_world *world, part_list *given, uint32_t count, tw_entity *spawned)
{
    if (!world->job && !ecs_ids_reserve(world, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        tw_entity entity = ecs_defer_spawn(world, given->parts, given->count);
        if (!entity)
            return false;
        if (spawned)
            spawned[i] = entity;
        for (uint32_t k = 0; k < given->count; k++)
            given->parts[k].value = ecs_part_value(&given->parts[k], 1);
    }
    return true;
}

bool tw_spawn_many(tw_world *world, const tw_part *parts, uint32_t count, tw_entity *spawned)
{
    part_list given;
    if (!resolve(world, parts, &given))
        return false;
    if (world->depth)
        return spawn_deferred(world, &given, count, spawned);
    return !count || spawn_now(world, &given, count, spawned);
}

bool tw_despawn(tw_world *world, tw_entity entity)
{
    if (!ecs_check_entity(world, "despawn", "it", entity))
        return false;
    if (world->depth)
        return ecs_defer(world, ECS_DESPAWN, entity, 0, NULL, 0);
    ecs_defer_begin(world);
    bool done = ecs_despawn(world, entity);
    ecs_defer_end(world);
    return done;
}
