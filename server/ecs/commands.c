#include "server/ecs/commands.h"

#include "server/ecs/component.h"
#include "server/ecs/entity.h"
#include "server/ecs/ids.h"
#include "server/ecs/pair.h"
#include "server/ecs/watcher.h"

/* A buffer is a run of these, each followed by its payload. A spawn's `number` counts the ECS_ADD
 * and ECS_SET commands after it that are its parts. */
typedef struct command {
    tw_entity entity;
    uint16_t kind, number;
    uint32_t size; /* of the payload */
} command;

static size_t words_for(uint32_t payload_size)
{
    return (sizeof(command) + payload_size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static bool reserve(tw_world *world, size_t words)
{
    return array_reserve(&world->commands, world->commands.count + words) ||
           ecs_out_of_memory(world);
}

static void append(ecs_commands *commands, enum ecs_command_kind kind, tw_entity entity,
                   uint32_t number, const void *payload, uint32_t size)
{
    command *added = (command *)(commands->items + commands->count);
    *added = (command){ entity, (uint16_t)kind, (uint16_t)number, size };
    ecs_fill(added + 1, payload, size);
    commands->count += (uint32_t)words_for(size);
}

bool ecs_defer(tw_world *world, enum ecs_command_kind kind, tw_entity entity, uint32_t number,
               const void *payload, uint32_t size)
{
    if (!reserve(world, words_for(size)))
        return false;
    append(&world->commands, kind, entity, number, payload, size);
    return true;
}

tw_entity ecs_defer_spawn(tw_world *world, const ecs_part *parts, uint32_t count)
{
    size_t words = words_for(0);
    for (uint32_t i = 0; i < count; i++)
        words += words_for(parts[i].component->size);
    tw_entity entity = reserve(world, words) ? ecs_ids_claim(world) : 0;
    if (!entity)
        return 0;

    append(&world->commands, ECS_SPAWN, entity, count, NULL, 0);
    for (const ecs_part *part = parts; part < parts + count; part++)
        append(&world->commands, part->value ? ECS_SET : ECS_ADD, entity, part->component->number,
               part->value, part->value ? part->component->size : 0);
    return entity;
}

static const command *take(const ecs_commands *commands, uint32_t *at)
{
    const command *taken = (const command *)(commands->items + *at);
    *at += (uint32_t)words_for(taken->size);
    return taken;
}

static void replay_spawn(tw_world *world, const command *spawn, const ecs_commands *commands,
                         uint32_t *at)
{
    ecs_part parts[TW_MAX_PARTS];
    for (uint32_t i = 0; i < spawn->number; i++) {
        const command *part = take(commands, at);
        parts[i].component = &world->store->components[part->number];
        parts[i].value = part->kind == ECS_SET ? part + 1 : NULL;
    }
    if (ecs_alive(world, spawn->entity))
        ecs_spawn_pending(world, spawn->entity, parts, spawn->number);
}

static void replay_pair(tw_world *world, const command *change)
{
    ecs_relation *relation = &world->store->relations[change->number];
    tw_entity target;
    memcpy(&target, change + 1, sizeof target);
    if (target && !ecs_alive(world, target)) {
        /* The child would have gone with its parent, had the commands come the other way round. */
        if (change->kind == ECS_PAIR_ADD && relation->number == ECS_CHILD_OF)
            ecs_despawn(world, change->entity);
    } else if (change->kind == ECS_PAIR_ADD) {
        ecs_pair_add(world, change->entity, relation, target);
    } else {
        ecs_pair_remove(world, change->entity, relation, target);
    }
}

static void replay_change(tw_world *world, const command *change)
{
    ecs_component *components = world->store->components;
    switch (change->kind) {
    case ECS_DESPAWN:
        ecs_despawn(world, change->entity);
        break;
    case ECS_ADD:
        ecs_component_put(world, change->entity, &components[change->number], NULL);
        break;
    case ECS_SET:
        ecs_component_put(world, change->entity, &components[change->number], change + 1);
        break;
    case ECS_REMOVE:
        ecs_component_remove(world, change->entity, &components[change->number]);
        break;
    default:
        replay_pair(world, change);
    }
}

void ecs_replay(tw_world *world, ecs_commands *commands)
{
    for (uint32_t at = 0; at < commands->count;) {
        const command *next = take(commands, &at);
        if (next->kind == ECS_SPAWN)
            replay_spawn(world, next, commands, &at);
        else if (ecs_alive(world, next->entity)) /* two bullets may well despawn one enemy */
            replay_change(world, next);
    }
    commands->count = 0;
}

static void abandon(tw_world *world)
{
    for (uint32_t at = 0; at < world->commands.count;) {
        const command *next = take(&world->commands, &at);
        if (next->kind == ECS_SPAWN)
            ecs_despawn_pending(world->store, ecs_index(next->entity));
    }
    world->commands.count = 0;
    ecs_raise(world, "observers set each other off more than %d times in a row", TW_MAX_DEPTH);
}

void ecs_sync(tw_world *world)
{
    ecs_store *store = world->store;
    for (uint32_t round = 0; world->commands.count && round <= TW_MAX_DEPTH; round++) {
        ecs_commands due = world->commands;
        world->commands = store->replaying;
        ecs_replay(world, &due);
        store->replaying = due;
    }
    if (world->commands.count)
        abandon(world);
    if (store->any_losing)
        ecs_watcher_clear(store->losing);
    store->any_losing = false;
    ecs_table_free_retired(store);
}
