#include "server/ecs/sync.h"

#include "server/ecs/entity.h"
#include "server/ecs/pair.h"

static const ecs_command *next_command(const ecs_commands *commands, uint32_t *at)
{
    const ecs_command *next = (const ecs_command *)(commands->items + *at);
    *at += (uint32_t)ecs_command_words(next->size);
    return next;
}

static const void *value_of(const ecs_command *change)
{
    return change->kind == ECS_SET ? change + 1 : NULL;
}

static void apply_spawn(tw_world *world, const ecs_command *spawn, const ecs_commands *commands,
                        uint32_t *at)
{
    ecs_part parts[TW_MAX_PARTS];
    for (uint32_t i = 0; i < spawn->number; i++) {
        const ecs_command *part = next_command(commands, at);
        parts[i] = (ecs_part){ &world->storage->components[part->number], value_of(part) };
    }
    if (ecs_alive(world, spawn->entity))
        ecs_spawn_pending(world, spawn->entity, parts, spawn->number);
}

static void apply_pair(tw_world *world, const ecs_command *change)
{
    ecs_relation *relation = &world->storage->relations[change->number];
    tw_entity target;
    memcpy(&target, change + 1, sizeof target);
    if (target && !ecs_alive(world, target)) {
        /* In the opposite order of commands, the parent's despawn would have included the child. */
        if (change->kind == ECS_PAIR_ADD && relation->number == ECS_CHILD_OF)
            ecs_despawn(world, change->entity);
    } else if (change->kind == ECS_PAIR_ADD) {
        ecs_pair_add(world, change->entity, relation, target);
    } else {
        ecs_pair_remove(world, change->entity, relation, target);
    }
}

static void apply_change(tw_world *world, const ecs_command *change)
{
    ecs_component *components = world->storage->components;
    switch (change->kind) {
    case ECS_DESPAWN:
        ecs_despawn(world, change->entity);
        break;
    case ECS_ADD:
    case ECS_SET:
        ecs_component_put(world, change->entity, &components[change->number], value_of(change));
        break;
    case ECS_REMOVE:
        ecs_component_remove(world, change->entity, &components[change->number]);
        break;
    default:
        apply_pair(world, change);
    }
}

void ecs_apply_commands(tw_world *world, ecs_commands *commands)
{
    for (uint32_t at = 0; at < commands->count;) {
        const ecs_command *next = next_command(commands, &at);
        if (next->kind == ECS_SPAWN)
            apply_spawn(world, next, commands, &at);
        else if (ecs_alive(world, next->entity)) /* an earlier command may have despawned it */
            apply_change(world, next);
    }
    commands->count = 0;
}

static void discard_commands(tw_world *world)
{
    for (uint32_t at = 0; at < world->commands.count;) {
        const ecs_command *next = next_command(&world->commands, &at);
        if (next->kind == ECS_SPAWN)
            ecs_despawn_pending(world->storage, ecs_index(next->entity));
    }
    world->commands.count = 0;
    ecs_raise(world, "observers set each other off more than %d times in a row", TW_MAX_DEPTH);
}

void ecs_sync(tw_world *world)
{
    ecs_storage *storage = world->storage;
    assert(!world->job && "only the owning thread changes the tables");
    for (uint32_t round = 0; world->commands.count && round <= TW_MAX_DEPTH; round++) {
        ecs_commands due = world->commands;
        world->commands = storage->applying;
        ecs_apply_commands(world, &due);
        storage->applying = due;
    }
    if (world->commands.count)
        discard_commands(world);
    if (storage->any_removing)
        ecs_dirty_clear(storage->removing);
    storage->any_removing = false;
    ecs_table_free_old_blocks(storage);
}
