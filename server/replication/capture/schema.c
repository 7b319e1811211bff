#include "server/replication/capture/schema.h"

#include "protocol/schema/description.h"

static bool is_registered(const tw_world *world, const tw_component *optional, error *problem)
{
    return !optional || ecs_number(world, optional) != ECS_NO_NUMBER ||
           error_fail(problem, "%s is not among the game's components", optional->name);
}

static bool add_events(schema *self, sender from, const tw_component *const *kinds, error *problem)
{
    for (; kinds && *kinds; kinds++)
        if (!description_check(*kinds, problem) ||
            !catalog_add_event(&self->components, from, *kinds, problem))
            return false;
    return true;
}

bool schema_init(schema *self, const replication_config *config, error *problem)
{
    tw_world *world = config->world;
    const tw_component *position = config->position;
    const tw_component *input = config->input;
    *self = (schema){
        .world = world,
        .owner = ecs_number(world, &tw_owner_component),
        .only_player = ecs_number(world, &tw_only_player_component),
        .only_teams = ecs_number(world, &tw_only_teams_component),
        .only_room = ecs_number(world, &tw_only_room_component),
        .visibility = ecs_number(world, &tw_visibility_component),
        .view = ecs_number(world, &tw_view_component),
        .position = position ? ecs_number(world, position) : ECS_NO_NUMBER,
        .input = input ? ecs_number(world, input) : ECS_NO_NUMBER,
    };
    if (!is_registered(world, position, problem) || !is_registered(world, input, problem))
        return false;

    for (uint32_t number = 0; number < ecs_component_count(world); number++) {
        const tw_component *component = ecs_component_at(world, number);
        bool synced = catalog_is_synced(component);
        if (!array_push(&self->wire_numbers, synced ? self->sources.count : SCHEMA_NOT_SYNCED) ||
            (synced && !array_push(&self->sources, ecs_component_handle(world, number))))
            return error_fail(problem, "out of memory");
        if (component->predicted && !synced)
            return error_fail(problem, "%s is predicted, so it needs a .sync", component->name);
        if (synced && !catalog_add(&self->components, component, problem))
            return false;
    }
    return (!input || catalog_set_input(&self->components, input, problem)) &&
           add_events(self, FROM_SERVER, config->events[FROM_SERVER], problem) &&
           add_events(self, FROM_CLIENT, config->events[FROM_CLIENT], problem);
}

void schema_free(schema *self)
{
    catalog_free(&self->components);
    array_free(&self->sources);
    array_free(&self->wire_numbers);
}
