#include "server/replication/schema.h"

static bool is_registered(const tw_world *world, const tw_component *optional, error *problem)
{
    return !optional || ecs_number(world, optional) != ECS_NO_NUMBER ||
           error_fail(problem, "%s is not among the game's components", optional->name);
}

bool schema_init(schema *self, tw_world *world, const tw_component *position,
                 const tw_component *input, error *problem)
{
    *self = (schema){
        .world = world,
        .owner = ecs_number(world, &tw_owner_component),
        .visibility = ecs_number(world, &tw_visibility_component),
        .view = ecs_number(world, &tw_view_component),
        .position = position ? ecs_number(world, position) : ECS_NO_NUMBER,
    };
    if (!is_registered(world, position, problem) || !is_registered(world, input, problem))
        return false;

    for (uint32_t number = 0; number < ecs_component_count(world); number++) {
        const tw_component *component = ecs_component_at(world, number);
        bool synced = catalog_is_synced(component);
        if (!array_push(&self->wire_numbers,
                        synced ? self->ecs_numbers.count : SCHEMA_NOT_SYNCED) ||
            (synced && !array_push(&self->ecs_numbers, number)))
            return error_fail(problem, "out of memory");
        if (synced && !catalog_add(&self->components, component, problem))
            return false;
    }
    return !input || catalog_set_input(&self->components, input, problem);
}

void schema_free(schema *self)
{
    catalog_free(&self->components);
    array_free(&self->ecs_numbers);
    array_free(&self->wire_numbers);
}
