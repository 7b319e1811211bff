#include "server/ecs/entity.h"

#include "server/ecs/catalog.h"
#include "server/ecs/commands.h"
#include "server/ecs/component.h"
#include "server/ecs/ids.h"
#include "server/ecs/observer.h"
#include "server/ecs/watcher.h"

typedef struct bundle {
    uint32_t count;
    ecs_part parts[TW_MAX_PARTS];
} bundle;

static inline bool resolve(tw_world *world, const tw_part *parts, bundle *resolved)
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

static bool reserve_set(ecs_store *store, ecs_component *component, const tw_entity *entities,
                        uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!index_map_reserve(&component->set_rows, ecs_index(entities[i])))
            return false;
    return ecs_table_reserve(store, component->set, count);
}

static const void *value_at(const ecs_part *part, uint32_t position)
{
    return part->value ? (const char *)part->value + (size_t)position * part->component->size
                       : NULL;
}

static inline void fill(tw_world *world, const ecs_table *table, const ecs_part *part,
                        const tw_entity *entities, uint32_t count)
{
    ecs_component *component = part->component;
    if (component->set) {
        for (uint32_t i = 0; i < count; i++)
            ecs_set_insert(component, entities[i], value_at(part, i));
    } else {
        ecs_fill(ecs_value_in(component, table->id, table->count), part->value,
                 (size_t)count * component->size);
    }
    if (component->watchers.count)
        ecs_mark_many(world, component, entities, count);
}

static void announce(tw_world *world, const ecs_part *part, const tw_entity *entities,
                     uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        ecs_notify_component(world, ECS_ON_ADD, entities[i], part->component);
        if (part->value)
            ecs_notify_component(world, ECS_ON_SET, entities[i], part->component);
    }
}

/* The ids stand in the `count` rows past the table's end, and their records point there. Gives
 * them their parts, or when memory runs out ends them. */
ECS_INLINE bool furnish(tw_world *world, ecs_table *table, const ecs_part *parts,
                        uint32_t part_count, uint32_t count, uint32_t indices_xor)
{
    const tw_entity *entities = table->entities + table->count;
    const ecs_part *end = parts + part_count;
    for (const ecs_part *part = parts; part < end; part++) {
        if (part->component->set && !reserve_set(world->store, part->component, entities, count)) {
            for (uint32_t i = count; i > 0; i--)
                ecs_despawn_pending(world->store, ecs_index(entities[i - 1]));
            return ecs_out_of_memory(world);
        }
    }

    for (const ecs_part *part = parts; part < end; part++) {
        fill(world, table, part, entities, count);
        part->component->holders += count;
        part->component->holders_xor ^= indices_xor;
    }
    table->count += count;

    for (const ecs_part *part = parts; part < end; part++)
        if (part->component->observers.count)
            announce(world, part, entities, count);
    return true;
}

static inline ecs_table *table_with_room(tw_world *world, const ecs_part *parts,
                                         uint32_t part_count, uint32_t count)
{
    ecs_table *table = ecs_catalog_for_parts(world->store, parts, part_count);
    if (table && ecs_table_reserve(world->store, table, count))
        return table;
    ecs_raise(world, "out of memory");
    return NULL;
}

void ecs_spawn_pending(tw_world *world, tw_entity entity, const ecs_part *parts, uint32_t count)
{
    ecs_table *table = table_with_room(world, parts, count, 1);
    if (!table) {
        ecs_despawn_pending(world->store, ecs_index(entity));
        return;
    }
    world->store->records.items[ecs_index(entity)] =
        (ecs_record){ ecs_generation(entity), table->id, table->count };
    table->entities[table->count] = entity;
    furnish(world, table, parts, count, 1, ecs_index(entity));
}

static void make_mould(ecs_store *store, const ecs_table *table, const bundle *given)
{
    if (given->count > ECS_MOULD_PARTS || given->count != table->column_count)
        return;
    store->mould.table = table->id;
    store->mould.count = given->count;
    for (uint32_t i = 0; i < given->count; i++)
        store->mould.parts[i] = given->parts[i].component;
}

/* A slice at a time, so that the ids are still in the cache when they are copied. */
static inline uint32_t take_ids(ecs_store *store, const ecs_table *table, uint32_t count,
                                tw_entity *spawned)
{
    uint32_t indices_xor = 0;
    for (uint32_t done = 0; done < count; done += TW_MAX_CHUNK) {
        uint32_t row = table->count + done;
        uint32_t slice = count - done < TW_MAX_CHUNK ? count - done : TW_MAX_CHUNK;
        indices_xor ^= ecs_ids_take(store, table->id, row, slice, table->entities + row);
        if (spawned)
            memcpy(spawned + done, table->entities + row, slice * sizeof *spawned);
    }
    return indices_xor;
}

/* Inlined, so that a single spawn is rid of the loops. */
ECS_INLINE bool spawn_now(tw_world *world, const bundle *given, uint32_t count, tw_entity *spawned)
{
    if (!ecs_ids_reserve(world, count))
        return false;
    ecs_table *table = table_with_room(world, given->parts, given->count, count);
    if (!table)
        return false;
    make_mould(world->store, table, given);

    uint32_t indices_xor = take_ids(world->store, table, count, spawned);
    ecs_enter(world);
    bool done = furnish(world, table, given->parts, given->count, count, indices_xor);
    ecs_leave(world);
    return done;
}

static inline bool fits_mould(const ecs_mould *mould, const tw_part *parts)
{
    for (uint32_t i = 0; i < mould->count; i++)
        if (parts[i].component != mould->parts[i]->description)
            return false;
    return !parts[mould->count].component;
}

static ECS_NOINLINE void announce_cast(tw_world *world, const tw_part *parts, tw_entity entity)
{
    ecs_component *const *known = world->store->mould.parts;
    ecs_enter(world);
    for (uint32_t i = 0; parts[i].component; i++)
        if (known[i]->observers.count)
            announce(world, &(ecs_part){ known[i], parts[i].value }, &entity, 1);
    ecs_leave(world);
}

/* The parts fit the mould, whose table has room, and an id is reserved. */
static inline tw_entity cast(tw_world *world, ecs_table *table, const tw_part *parts)
{
    ecs_component *const *known = world->store->mould.parts;
    uint32_t id = table->id;
    uint32_t row = table->count++;
    tw_entity entity;
    ecs_ids_take(world->store, id, row, 1, &entity);
    table->entities[row] = entity;

    uint32_t observers = 0;
    for (const tw_part *part = parts; part->component; part++, known++) {
        ecs_component *component = *known;
        observers |= component->observers.count;
        ecs_holder_joins(component, ecs_index(entity));
        ecs_mark(component, ecs_index(entity), ECS_WRITE);
        ecs_fill(ecs_value_in(component, id, row), part->value, component->size);
    }
    if (observers)
        announce_cast(world, parts, entity);
    return entity;
}

static ECS_NOINLINE tw_entity spawn_afresh(tw_world *world, const tw_part *parts)
{
    bundle given;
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
    const ecs_store *store = world->store;
    ecs_table *table = store->tables.items[store->mould.table]; /* table 0 never has room */
    if (world->depth || !parts || table->count == table->capacity ||
        !fits_mould(&store->mould, parts))
        return spawn_afresh(world, parts);
    return ecs_ids_reserve(world, 1) ? cast(world, table, parts) : 0;
}

static bool spawn_later(tw_world *world, bundle *given, uint32_t count, tw_entity *spawned)
{
    if (!world->lane && !ecs_ids_reserve(world, count))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        tw_entity entity = ecs_defer_spawn(world, given->parts, given->count);
        if (!entity)
            return false;
        if (spawned)
            spawned[i] = entity;
        for (uint32_t k = 0; k < given->count; k++)
            given->parts[k].value = value_at(&given->parts[k], 1);
    }
    return true;
}

bool tw_spawn_many(tw_world *world, const tw_part *parts, uint32_t count, tw_entity *spawned)
{
    bundle given;
    if (!resolve(world, parts, &given))
        return false;
    if (world->depth)
        return spawn_later(world, &given, count, spawned);
    return !count || spawn_now(world, &given, count, spawned);
}
