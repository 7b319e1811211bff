#include "server/ecs/world.h"

#include "common/base/text.h"
#include "protocol/schema/description.h"
#include "server/ecs/dirty_set.h"
#include "server/ecs/host.h"
#include "server/ecs/query.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"
#include "server/ecs/table_index.h"

#include <math.h>

static bool set_up(ecs_storage *storage, const tw_world_options *options, error *problem)
{
    if (!isfinite(options->dt) || options->dt < 0)
        return error_fail(problem, "dt must be a positive number of seconds");
    if (options->max_entities > TW_MAX_ENTITIES)
        return error_fail(problem, "a world holds at most %d entities", TW_MAX_ENTITIES);
    storage->dt = options->dt > 0 ? options->dt : 1.0 / 60;
    storage->max_entities = options->max_entities ? options->max_entities : TW_MAX_ENTITIES;
    storage->first_free = ECS_NO_INDEX;
    storage->owner = (tw_world){ .storage = storage, .random = options->seed };

    if (!ecs_registry_init(storage, options->components, problem) ||
        !ecs_relations_init(storage, options->relations, problem))
        return false;
    storage->removing = ecs_dirty_create(storage, 0);
    return (storage->removing && ecs_tables_init(storage)) || error_fail(problem, "out of memory");
}

static void destroy(ecs_storage *storage)
{
    if (storage->attachment.self)
        storage->attachment.destroy(storage->attachment.self);
    if (storage->retained)
        storage->destroy_retained(storage->retained);
    for (uint32_t i = 0; i < storage->change_logs.count; i++)
        free(storage->change_logs.items[i]);
    array_free(&storage->change_logs);
    ecs_jobs_free(storage);
    ecs_systems_free(storage);
    ecs_queries_free(storage);
    ecs_dirty_sets_free(storage);
    array_free(&storage->names.entries);
    map_free(&storage->names.by_hash);
    index_map_free(&storage->names.by_index);
    ecs_tables_free(storage);
    ecs_relations_free(storage);
    ecs_registry_free(storage);
    array_free(&storage->records);
    array_free(&storage->applying);
    array_free(&storage->owner.commands);
    free(storage);
}

tw_world *tw_world_create_sized(const tw_world_options *options, size_t options_size, char *reason,
                                size_t reason_size)
{
    tw_world_options current = { 0 };
    bool supported =
        !options || description_upgrade(&current, sizeof current, options, options_size);
    error problem = { .text = "out of memory" };
    if (!supported)
        error_set(&problem, "the world " DESCRIPTION_IS_TOO_NEW);
    ecs_storage *storage = supported ? calloc(1, sizeof *storage) : NULL;
    if (storage && set_up(storage, &current, &problem))
        return &storage->owner;
    if (storage)
        destroy(storage);
    if (reason && reason_size)
        text_copy_printable(reason, reason_size, problem.text, strlen(problem.text));
    return NULL;
}

void ecs_destroy(tw_world *world)
{
    if (world && ecs_check_outside(world, "destroy the world"))
        destroy(world->storage);
}

void tw_world_destroy(tw_world *world)
{
    if (world && ecs_host(world))
        ecs_raise(world, "cannot destroy a world that a session hosts");
    else
        ecs_destroy(world);
}

uint64_t tw_world_tick(const tw_world *world)
{
    return world->storage->tick;
}

double tw_world_dt(const tw_world *world)
{
    return world->storage->dt;
}

uint64_t tw_random(tw_world *world)
{
    return random_next(&world->random);
}

double tw_random_between(tw_world *world, double low, double high)
{
    return random_between(&world->random, low, high);
}

uint32_t tw_random_below(tw_world *world, uint32_t count)
{
    return random_below(&world->random, count);
}
