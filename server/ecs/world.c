#include "server/ecs/world.h"

#include "common/base/text.h"
#include "protocol/schema/description.h"
#include "server/ecs/catalog.h"
#include "server/ecs/host.h"
#include "server/ecs/names.h"
#include "server/ecs/query.h"
#include "server/ecs/relation.h"
#include "server/ecs/system.h"
#include "server/ecs/watcher.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

static bool set_up(ecs_store *store, const tw_world_options *options, error *problem)
{
    if (!isfinite(options->dt) || options->dt < 0)
        return error_fail(problem, "dt must be a positive number of seconds");
    if (options->max_entities > TW_MAX_ENTITIES)
        return error_fail(problem, "a world holds at most %d entities", TW_MAX_ENTITIES);
    store->dt = options->dt > 0 ? options->dt : 1.0 / 60;
    store->max_entities = options->max_entities ? options->max_entities : TW_MAX_ENTITIES;
    store->first_free = ECS_NO_INDEX;
    store->owner = (tw_world){ .store = store, .random = options->seed };

    if (!ecs_registry_init(store, options->components, problem) ||
        !ecs_relations_init(store, options->relations, problem))
        return false;
    store->losing = ecs_watcher_create(store, 0);
    return (store->losing && ecs_catalog_init(store)) || error_fail(problem, "out of memory");
}

static void destroy(ecs_store *store)
{
    if (store->attachment.self)
        store->attachment.destroy(store->attachment.self);
    for (uint32_t i = 0; i < store->journals.count; i++)
        free(store->journals.items[i]);
    array_free(&store->journals);
    ecs_lanes_free(store);
    ecs_systems_free(store);
    ecs_queries_free(store);
    ecs_watchers_free(store);
    ecs_names_free(store->names);
    ecs_catalog_free(store);
    ecs_relations_free(store);
    ecs_registry_free(store);
    array_free(&store->records);
    array_free(&store->replaying);
    array_free(&store->owner.commands);
    free(store);
}

tw_world *tw_world_create_sized(const tw_world_options *options, size_t options_size, char *reason,
                                size_t reason_size)
{
    tw_world_options current = { 0 };
    bool known = !options || description_upgrade(&current, sizeof current, options, options_size);
    error problem = { .text = "out of memory" };
    if (!known)
        error_set(&problem, "the world " DESCRIPTION_IS_TOO_NEW);
    ecs_store *store = known ? calloc(1, sizeof *store) : NULL;
    if (store && set_up(store, &current, &problem))
        return &store->owner;
    if (store)
        destroy(store);
    if (reason && reason_size)
        text_copy_printable(reason, reason_size, problem.text, strlen(problem.text));
    return NULL;
}

void ecs_destroy(tw_world *world)
{
    if (world && ecs_check_outside(world, "destroy the world"))
        destroy(world->store);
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
    return world->store->tick;
}

double tw_world_dt(const tw_world *world)
{
    return world->store->dt;
}

bool tw_fail(tw_world *world, const char *message)
{
    const ecs_store *store = world->store;
    error problem;
    if (!message)
        message = "the game failed without a message";
    text_copy_printable(problem.text, sizeof problem.text, message, strlen(message));
    if (!world->failed)
        world->problem = problem;
    world->failed = true;
    if (store->sink && !world->lane)
        store->sink(store->sink_context, problem.text);
    return false;
}

void ecs_raise(tw_world *world, const char *format, ...)
{
    error problem;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem.text, sizeof problem.text, format, arguments);
    va_end(arguments);
    tw_fail(world, problem.text);
}

const char *tw_world_error(tw_world *world)
{
    bool failed = world->failed;
    world->failed = false;
    return failed ? world->problem.text : NULL;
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
