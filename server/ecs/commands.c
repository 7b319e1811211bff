#include "server/ecs/commands.h"

#include "server/ecs/ids.h"

static bool reserve(tw_world *world, size_t words)
{
    return array_reserve(&world->commands, world->commands.count + words) ||
           ecs_out_of_memory(world);
}

static void append(ecs_commands *commands, enum ecs_command_kind kind, tw_entity entity,
                   uint32_t number, const void *payload, uint32_t size)
{
    ecs_command *added = (ecs_command *)(commands->items + commands->count);
    *added = (ecs_command){ entity, (uint16_t)kind, (uint16_t)number, size };
    ecs_fill(added + 1, payload, size);
    commands->count += (uint32_t)ecs_command_words(size);
}

bool ecs_defer(tw_world *world, enum ecs_command_kind kind, tw_entity entity, uint32_t number,
               const void *payload, uint32_t size)
{
    if (!reserve(world, ecs_command_words(size)))
        return false;
    append(&world->commands, kind, entity, number, payload, size);
    return true;
}

tw_entity ecs_defer_spawn(tw_world *world, const ecs_part *parts, uint32_t count)
{
    size_t words = ecs_command_words(0);
    for (uint32_t i = 0; i < count; i++)
        words += ecs_command_words(parts[i].component->size);
    tw_entity entity = reserve(world, words) ? ecs_ids_claim(world) : 0;
    if (!entity)
        return 0;

    append(&world->commands, ECS_SPAWN, entity, count, NULL, 0);
    for (const ecs_part *part = parts; part < parts + count; part++)
        append(&world->commands, part->value ? ECS_SET : ECS_ADD, entity, part->component->number,
               part->value, part->value ? part->component->size : 0);
    return entity;
}
